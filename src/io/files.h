// Reading with limits, appending, syncing and locking. fovea/files.h has atomic writes.
#pragma once

#include <dirent.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <system_error>
#include "base/limits.h"
#include "fovea/files.h"
#include "io/partial.h"

namespace fovea {

// Reads a regular file, or its first `at_most` bytes.
std::string read_file(const std::filesystem::path& file,
                      std::size_t at_most = std::numeric_limits<std::size_t>::max());

// All that is left of a stream, which may be a pipe. Throws Error past the limit.
std::string read_stream(std::istream& in, const std::string& name, const limits::File& limit);

// These throw Error past the limit, without reading.
std::string read_file(const std::filesystem::path& file, const limits::File& limit);
void require_within(const std::filesystem::path& file, const limits::File& limit);
void require_within(const std::string& name, std::uint64_t bytes, const limits::File& limit);

// A regular file's bytes. A large one is mapped, so only what is looked at is read.
class FileBytes {
 public:
  explicit FileBytes(const std::filesystem::path& file);
  explicit FileBytes(std::string_view borrowed) : bytes_(borrowed) {}

  [[nodiscard]] std::string_view view() const { return bytes_; }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

// All zeros for a file that is missing.
struct FileState {
  std::int64_t bytes = 0;
  std::chrono::nanoseconds modified = {};
  std::chrono::nanoseconds changed = {};  // Its ctime, which no tool can put back.

  explicit FileState(const std::filesystem::path& file);
  bool operator==(const FileState&) const = default;
};

// For a file too large to hold: calls `take` with each part in turn.
void read_in_parts(const std::filesystem::path& file,
                   const std::function<void(std::string_view)>& take);

// Throws Error, with disk_full or write_failed.
[[noreturn]] void fail_to_write(const std::filesystem::path& file, std::error_code cause);

// Waits until the disk has a file's bytes, or a folder's list of names.
void sync_to_disk(const std::filesystem::path& path);

void move_into_place(const std::filesystem::path& from, const std::filesystem::path& to);

// Marks a folder while a run writes many files into `trees` below it. Only the mark of a run that
// was killed makes the next one search those for its partials.
class OutputFolder {
 public:
  OutputFolder(const std::filesystem::path& folder, std::vector<std::filesystem::path> trees);
  void sweep() const;  // Searches them now.

 private:
  Partial mark_;
  std::vector<std::filesystem::path> trees_;
};

// An advisory lock. On a file system that has none, it is never exclusive.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  bool try_exclusive();
  void share();  // Waits while another holds it exclusively.

 private:
  std::unique_ptr<DIR, int (*)(DIR*)> folder_;
};

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

// For a file too large to hold. It is seen while it grows, so it should not have its final name.
class FileAppender {
 public:
  explicit FileAppender(std::filesystem::path file);  // Makes it and its folders, if need be.
  void append(std::string_view bytes);
  void flush();  // What was appended then outlives the process.
  void close();  // Without this, a failure to write the last part goes unseen.

 private:
  std::filesystem::path file_;
  std::unique_ptr<std::FILE, CloseFile> out_;
};

}  // namespace fovea
