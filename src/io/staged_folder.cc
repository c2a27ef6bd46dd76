#include "io/staged_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "io/files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMovingList =
    "moving";  // Holds an empty file for each entry that is to move.

// A bind mount may be on its parent's device.
bool is_mount_root([[maybe_unused]] const fs::path& folder) {
#ifdef __linux__
  std::ifstream mounts("/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (const auto fields = split(line, " "); fields.size() > 4 && fields[4] == folder.native())
      return true;
  }
#endif
  return false;
}

// A mount and the working folder cannot be replaced, nor can one whose parent is read-only.
bool must_be_filled(const fs::path& folder) {
  struct stat own{};
  struct stat parent{};
  if (stat(folder.c_str(), &own) != 0 || stat(folder.parent_path().c_str(), &parent) != 0)
    return false;
  std::error_code unknown;
  return own.st_dev != parent.st_dev || is_mount_root(folder) || own.st_uid != geteuid() ||
         fs::equivalent(folder, ".", unknown) || access(folder.parent_path().c_str(), W_OK) != 0;
}

// What a run that was killed while it filled `folder` had moved there.
std::vector<fs::path> find_half_published(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code missing;
  for (const fs::path& hidden : fs::directory_iterator(folder, missing)) {
    if (!is_partial(hidden) || fs::is_empty(hidden / "content", missing) || missing) continue;
    for (const fs::path& listed : fs::directory_iterator(hidden / kMovingList, missing)) {
      if (!fs::exists(hidden / "content" / listed.filename()))
        entries.push_back(folder / listed.filename());
    }
  }
  return entries;
}

fs::path prepare_target(const fs::path& folder) {
  require_new_folder(folder);
  for (const fs::path& entry : find_half_published(folder)) fs::remove_all(entry);
  if (fs::exists(folder)) sweep_partials(folder);
  return canonical_folder(folder);
}

void sync_tree(const fs::path& folder) {
  for (const fs::path& entry : fs::recursive_directory_iterator(folder)) sync_to_disk(entry);
  sync_to_disk(folder);
}

}  // namespace

fs::path canonical_folder(const fs::path& folder) {
  const fs::path path = fs::weakly_canonical(fs::absolute(folder));
  return path.has_filename() ? path : path.parent_path();
}

void require_new_folder(const fs::path& folder) {
  if (folder.empty()) fail(ErrorCode::invalid_argument, "Give a folder to write into.");
  if (!fs::exists(folder)) return;
  // What a killed run left does not count.
  const std::vector<fs::path> left = find_half_published(folder);
  const auto is_left = [&](const fs::path& entry) {
    return is_partial(entry) || std::ranges::contains(left, entry);
  };
  if (fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), is_left))
    return;
  fail(ErrorCode::invalid_argument, folder, ": already exists. Choose a new folder, or delete it.");
}

StagedFolder::StagedFolder(const fs::path& target)
    : target_(prepare_target(target)),
      hidden_(must_be_filled(target_) ? target_ : target_.parent_path(), Partial::Kind::folder) {
  sweep_partials(hidden_.path().parent_path());
  make_folder(content());
}

void StagedFolder::publish() const {
  sync_tree(content());
  require_new_folder(target_);
  if (hidden_.path().parent_path() != target_) {
    if (fs::exists(target_)) fs::permissions(content(), fs::status(target_).permissions());
    const auto whole = hold_off_abandonment();
    move_into_place(content(), target_);  // This replaces an empty folder.
    sync_to_disk(target_.parent_path());
    return;
  }
  // A data set opens once it has images/, so that goes last.
  std::vector<fs::path> entries(fs::directory_iterator(content()), {});
  std::ranges::partition(entries, [](const fs::path& path) { return path.filename() != "images"; });
  for (const fs::path& entry : entries)
    write_file(hidden_.path() / kMovingList / entry.filename(), "");
  const auto whole = hold_off_abandonment();
  for (const fs::path& entry : entries) move_into_place(entry, target_ / entry.filename());
  sync_to_disk(target_);
}

}  // namespace fovea
