#include "data/staged_folder.h"

#include <algorithm>
#include <set>
#include <system_error>

#include "core/fail.h"
#include "core/files.h"

namespace fovea {

namespace fs = std::filesystem;

fs::path named_folder(const fs::path& folder) {
  const fs::path path = fs::weakly_canonical(fs::absolute(folder));
  return path.has_filename() ? path : path.parent_path();
}

void require_new_folder(const fs::path& folder) {
  if (folder.empty()) fail(ErrorCode::invalid_argument, "Give a folder to write into.");
  if (!fs::exists(folder)) return;
  // What a killed run left does not count.
  if (fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), is_partial)) {
    return;
  }
  fail(ErrorCode::invalid_argument, folder, ": already exists. Choose a new folder, or delete it.");
}

// An existing folder may be a mount, or a shell's working folder, so it is filled and not replaced.
StagedFolder::StagedFolder(const fs::path& target) {
  require_new_folder(target);
  target_ = named_folder(target);
  hidden_ = partial_path(fs::exists(target_) ? target_ : target_.parent_path());
  make_folder(content());
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(hidden_, ignored);
}

void StagedFolder::publish() const {
  require_new_folder(target_);
  if (hidden_.parent_path() != target_) {
    fs::rename(content(), target_);
    return;
  }
  // By name, so that a data set has its table before it has the images/ that lets it open.
  const std::set<fs::path> entries(fs::directory_iterator(content()), {});
  for (const fs::path& entry : entries) fs::rename(entry, target_ / entry.filename());
}

}  // namespace fovea
