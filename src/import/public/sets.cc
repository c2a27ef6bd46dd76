#include "import/public/sets.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "codecs/format.h"
#include "fovea/image.h"

namespace fovea {

namespace fs = std::filesystem;

std::vector<Study> read_public_set(const Sources& files, const Sources& pictures) {
  for (const Reader read : {read_nus, read_salicon, read_mit1003, read_toronto, read_fixation_locs,
                            read_dut_omron, read_withheld}) {
    if (std::vector<Study> studies = read(files, pictures); !studies.empty()) return studies;
  }
  return {};
}

std::vector<fs::path> glob_files(const Sources& files, const std::string& pattern) {
  const auto folders = std::ranges::count(pattern, '/');
  std::vector<fs::path> found;
  for (const SourceFile& file : files) {
    const std::string path = fs::absolute(file.path).lexically_normal();
    std::size_t start = path.size();
    for (auto i = folders; i >= 0 && start > 0; --i) start = path.rfind('/', start - 1);
    if (fnmatch(pattern.c_str(), &path[start + 1], FNM_PATHNAME | FNM_CASEFOLD) == 0) {
      found.push_back(file.path);
    }
  }
  return found;
}

PicturesByStem::PicturesByStem(const Sources& files, const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    for (const fs::path& file : glob_files(files, pattern)) {
      if (has_picture_extension(file)) by_stem_.emplace(file.stem(), file);
    }
    if (!by_stem_.empty()) return;
  }
}

Study::Picture PicturesByStem::picture(const std::string& stem, const std::string& folder) const {
  std::vector<fs::path> found;
  for (auto [entry, end] = by_stem_.equal_range(stem); entry != end; ++entry) {
    if (folder.empty() || entry->second.parent_path().filename() == folder) {
      found.push_back(entry->second);
    }
  }
  if (found.size() == 1) return stored_picture(found.front());
  if (found.empty()) {
    fail(ErrorCode::not_found, "there is gaze for the picture ", fs::path(folder) / stem,
         ", but no such picture. Give the set's pictures too: as a source, or with ",
         option("images"), ".");
  }
  fail(ErrorCode::invalid_argument, "several files could be the picture ", stem, ": ",
       comma_separated(found), ". Give the right folder with ", option("images"), ".");
}

Study::Picture stored_picture(const fs::path& file) {
  return {.file = file,
          .name = file.filename(),
          .size = Image::open(file).stored_size(),
          .as_stored = true};
}

void add_marks(Study::Picture& picture, const Field& marks, double threshold,
               const fs::path& source) {
  if (marks.size != picture.size) {
    fail(ErrorCode::corrupt, source, ": marks ", marks.size, " pixels, but ", picture.file, " is ",
         picture.size, ". Give the pictures at their published size.");
  }
  for (int y = 0; y < marks.size.height; ++y) {
    for (int x = 0; x < marks.size.width; ++x) {
      if (marks.at(x, y) > threshold) picture.fixations.push_back({{x + 0.5, y + 0.5}});
    }
  }
}

}  // namespace fovea
