// The hidden files and folders in which outputs are built, and how they go when a run does not end.
// Each is locked by flock() while its process lives, so one that can be locked is abandoned.
#pragma once

#include <cstdint>
#include <filesystem>
#include <shared_mutex>

namespace fovea {

// A new hidden file or folder in `parent`. What still has its name at the end is deleted.
class Partial {
 public:
  enum class Kind : std::uint8_t { file, folder };  // A folder comes with its lock file.

  // Makes `parent` too. Throws Error.
  explicit Partial(const std::filesystem::path& parent, Kind kind = Kind::file);
  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;
  ~Partial();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

bool is_partial(const std::filesystem::path& path);

// Deletes the abandoned partials in `folder`, and says whether there were any. On a file system
// without locks there never are.
bool sweep_partials(const std::filesystem::path& folder);

// While this is held, abandon_partials() waits. Hold it to make a file or a folder, which might
// otherwise appear behind its back.
[[nodiscard]] std::shared_lock<std::shared_mutex> hold_off_abandonment();

}  // namespace fovea
