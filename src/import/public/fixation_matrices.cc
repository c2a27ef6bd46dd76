// Sets that mark the fixated pixels in a matrix: TORONTO, CAT2000, and the MIT benchmark's example.

#include "base/fail.h"
#include "import/public/mat_file.h"
#include "import/public/sets.h"

namespace fovea {

namespace fs = std::filesystem;

std::vector<Study> read_toronto(const Sources& files, const Sources& pictures) {
  const std::vector<fs::path> found = glob_files(files, "origfixdata.mat");
  if (found.empty()) return {};
  const PicturesByStem by_stem(pictures, {"Original Image Set/*", "*"});
  const MatValue cells = MatValue::read(found.front(), {"white"});
  Study study{.format = "TORONTO", .name = "toronto", .sigma_px = 20};
  for (std::size_t k = 0; k < cells.count(); ++k) {
    add_marks(study.pictures.emplace_back(by_stem.picture(std::to_string(k + 1))),
              cells.cell(k).matrix(), 0, found.front());
  }
  return {std::move(study)};
}

std::vector<Study> read_fixation_locs(const Sources& files, const Sources& pictures) {
  std::vector<fs::path> found = glob_files(files, "FIXATIONLOCS/*/*.mat");
  const bool has_categories = !found.empty();
  if (!has_categories) found = glob_files(files, "FIXATIONLOCS/*.mat");
  if (found.empty()) return {};

  Study study = has_categories ? Study{.format = "CAT2000", .name = "cat2000", .sigma_px = 40}
                               : Study{.format = "MIT benchmark", .sigma_px = 24};
  const PicturesByStem by_stem(pictures, {has_categories ? "Stimuli/*/*" : "ALLSTIMULI/*", "*"});
  for (const fs::path& file : found) {
    const std::string category = has_categories ? fs::absolute(file).parent_path().filename() : "";
    Study::Picture& picture = study.pictures.emplace_back(by_stem.picture(file.stem(), category));
    if (has_categories) picture.name = category + '_' + picture.name;
    add_marks(picture, MatValue::read(file, {"fixLocs", "fixations"}).matrix(), 0, file);
  }
  return {std::move(study)};
}

}  // namespace fovea
