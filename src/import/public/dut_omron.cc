// DUT-OMRON: a MAT file for each picture, with rows of x, y and observer, counted from 0.

#include "base/fail.h"
#include "import/public/mat_file.h"
#include "import/public/sets.h"

namespace fovea {

std::vector<Study> read_dut_omron(const Sources& files, const Sources& pictures) {
  const std::vector<std::filesystem::path> found = glob_files(files, "*fixations*/mat/*.mat");
  if (found.empty()) return {};
  const PicturesByStem by_stem(pictures, {"DUT-OMRON-image/*", "*"});
  Study study{.format = "DUT-OMRON", .name = "dut-omron", .sigma_px = 16};
  for (const std::filesystem::path& file : found) {
    Study::Picture& picture = study.pictures.emplace_back(by_stem.picture(file.stem()));
    const Field rows = MatValue::read(file, {"s"}).matrix(3);
    for (int i = 0; i < rows.size.height; ++i) {
      const auto row = rows.row(i);
      if (row[2] != 0) {
        picture.fixations.push_back(
            {{row[0] + 0.5, row[1] + 0.5}, study.observers.intern(message(row[2]))});
      } else if (row[0] != picture.size.width || row[1] != picture.size.height) {
        fail(ErrorCode::corrupt, file, ": is for a picture of ", row[0], 'x', row[1], ", but ",
             picture.file, " is ", picture.size, ". Give the pictures at their published size.");
      }
    }
  }
  return {std::move(study)};
}

}  // namespace fovea
