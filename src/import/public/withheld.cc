// Sets whose gaze only the benchmark has: MIT300, and the test half of CAT2000.

#include <algorithm>

#include "base/fail.h"
#include "import/public/sets.h"

namespace fovea {

std::vector<Study> read_withheld(const Sources& files, const Sources& /*pictures*/) {
  // The pictures may be those of a study of one's own.
  if (!glob_files(files, "*.[ct]sv").empty() || std::ranges::any_of(files, &SourceFile::named))
    return {};

  Study study{.format = "MIT300", .name = "mit300", .sigma_px = 24};
  for (const std::filesystem::path& file : glob_files(files, "BenchmarkIMAGES/*.jpg")) {
    study.pictures.push_back(stored_picture(file));
  }
  if (study.pictures.empty()) {
    study = {.format = "CAT2000", .name = "cat2000-test", .sigma_px = 40};
    for (const std::filesystem::path& file : glob_files(files, "testSet/Stimuli/*/*.jpg")) {
      Study::Picture& picture = study.pictures.emplace_back(stored_picture(file));
      picture.name = file.parent_path().filename().string() + '_' + picture.name;
    }
  }
  if (study.pictures.empty()) return {};
  study.notes.emplace_back(message("only the benchmark has this set's gaze. Predicting with ",
                                   option("outputs"), " mit300 makes files to submit."));
  return {std::move(study)};
}

}  // namespace fovea
