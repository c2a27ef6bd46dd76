#pragma once

#include <filesystem>
#include <shared_mutex>

// The hidden files and folders in which outputs are built, and how they go when a run does not end.
namespace fovea {

// A hidden name in a folder that nobody else will choose. What still has it at the end is deleted.
class Partial {
 public:
  explicit Partial(const std::filesystem::path& folder);
  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;
  ~Partial();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

bool is_partial(const std::filesystem::path& path);

// Deletes the partials in `folder` whose process has ended, and says whether there were any. That
// cannot be known of another machine's or container's, so its files go after a day and its folders
// stay.
bool sweep_partials(const std::filesystem::path& folder);

// For a process that is about to end: deletes its partials, and makes any thread that would start
// another, or calls keep_partials(), wait for ever.
void abandon_partials();

// While this is held, abandon_partials() waits. Hold it to make a file or a folder, which might
// otherwise appear behind its back.
[[nodiscard]] std::shared_lock<std::shared_mutex> keep_partials();

}  // namespace fovea
