#include "data/staged_folder.h"

#include <algorithm>
#include <vector>

#include "core/fail.h"
#include "core/files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

fs::path new_folder(const fs::path& folder) {
  require_new_folder(folder);
  return named_folder(folder);
}

}  // namespace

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
StagedFolder::StagedFolder(const fs::path& target)
    : target_(new_folder(target)), hidden_(fs::exists(target_) ? target_ : target_.parent_path()) {
  sweep_partials(hidden_.path().parent_path());
  make_folder(content());
}

void StagedFolder::publish() const {
  require_new_folder(target_);
  const auto whole = keep_partials();
  if (hidden_.path().parent_path() != target_) {
    move_into_place(content(), target_);
    return;
  }
  // A data set opens once it has images/, so that goes last.
  std::vector<fs::path> entries(fs::directory_iterator(content()), {});
  std::ranges::partition(entries, [](const fs::path& path) { return path.filename() != "images"; });
  for (const fs::path& entry : entries) move_into_place(entry, target_ / entry.filename());
}

}  // namespace fovea
