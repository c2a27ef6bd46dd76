#include "io/partial.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <format>
#include <mutex>
#include <random>
#include <set>
#include <system_error>
#include "io/files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

struct Registry {
  std::shared_mutex running;
  std::mutex mutex;            // For these two.
  std::random_device entropy;  // Unlike a generator, it differs after a fork().
  std::set<const Partial*> live;
};

// Never destroyed, since a signal may come while the process exits.
Registry& registry() {
  static Registry& one = *new Registry();
  return one;
}

std::string random_name() {
  const std::scoped_lock lock(registry().mutex);
  return std::format(".fovea-{:08x}{:08x}.part", registry().entropy(), registry().entropy());
}

// NFS locks only what is open for writing, which a folder cannot be.
int open_folder_lock(const fs::path& folder) {
  return open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
}

// Returns the descriptor that holds the lock, or -1 if a sweep took it before it was locked.
int create_and_lock(const fs::path& path, Partial::Kind kind) {
  const auto refuse = [&] { fail_to_write(path.parent_path(), {errno, std::generic_category()}); };
  int lock = -1;
  if (kind == Partial::Kind::file) {
    lock = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } else {
    if (mkdir(path.c_str(), 0777) != 0) refuse();
    lock = open_folder_lock(path);
    if (lock < 0 && errno == ENOENT) return -1;
    if (lock < 0) rmdir(path.c_str());
  }
  if (lock < 0) refuse();
  flock(lock, LOCK_EX);
  if (struct stat status{}; fstat(lock, &status) == 0 && status.st_nlink > 0) return lock;
  close(lock);
  return -1;
}

bool remove_if_abandoned(const fs::directory_entry& entry) {
  std::error_code gone;
  if (entry.is_symlink(gone)) return false;
  const int lock = entry.is_directory(gone) ? open_folder_lock(entry)
                                            : open(entry.path().c_str(), O_RDWR | O_CLOEXEC);
  if (lock < 0) return false;
  const bool is_abandoned = flock(lock, LOCK_EX | LOCK_NB) == 0;
  if (is_abandoned) fs::remove_all(entry, gone);
  close(lock);
  return is_abandoned;
}

}  // namespace

Partial::Partial(const fs::path& parent, Kind kind) {
  make_folder(parent);
  const auto held = hold_off_abandonment();
  while (lock_ < 0) {
    path_ = parent / random_name();
    lock_ = create_and_lock(path_, kind);
  }
  const std::scoped_lock lock(registry().mutex);
  registry().live.insert(this);
}

Partial::~Partial() {
  std::error_code ignored;
  close(lock_);  // First, or NFS would keep the open file under another name.
  fs::remove_all(path_, ignored);
  const auto held = hold_off_abandonment();
  const std::scoped_lock lock(registry().mutex);
  registry().live.erase(this);
}

bool is_partial(const fs::path& path) {
  return path.filename().string().starts_with(".fovea-") && path.extension() == ".part";
}

bool sweep_partials(const fs::path& folder) {
  bool found = false;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (is_partial(entry) && remove_if_abandoned(entry)) found = true;
  }
  return found;
}

void abandon_partials() {
  registry().running.lock();
  for (const Partial* partial : registry().live) {
    std::error_code ignored;
    fs::remove_all(partial->path(), ignored);
  }
}

std::shared_lock<std::shared_mutex> hold_off_abandonment() {
  return std::shared_lock(registry().running);
}

}  // namespace fovea
