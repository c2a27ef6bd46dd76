#include "io/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <istream>
#include <memory>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void fail_to_read(const fs::path& file, std::error_code cause) {
  if (cause == std::errc::no_such_file_or_directory) {
    fail(ErrorCode::not_found, file, ": no such file. Check the path.");
  }
  fail(ErrorCode::unreadable, file, ": cannot be read (", cause.message(),
       "). Check the path and its permissions.");
}

File open_to_write(const fs::path& file, const char* mode) {
  const auto kept = hold_off_abandonment();
  return File(std::fopen(file.c_str(), mode));
}

std::error_code write_all(const fs::path& file, std::string_view bytes, Durability durability) {
  File out = open_to_write(file, "abe");
  const bool written = out &&
                       std::fwrite(bytes.data(), 1, bytes.size(), out.get()) == bytes.size() &&
                       std::fflush(out.get()) == 0 &&
                       (durability == Durability::process || fsync(fileno(out.get())) == 0) &&
                       std::fclose(out.release()) == 0;
  return written ? std::error_code() : last_error();
}

File open_to_read(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (error) fail_to_read(file, error);
  if (!fs::is_regular_file(status)) {
    fail(ErrorCode::unreadable, file, ": is a folder, pipe or device. Give an ordinary file.");
  }
  File in(std::fopen(file.c_str(), "rbe"));
  if (!in) fail_to_read(file, last_error());
  return in;
}

}  // namespace

void fail_to_write(const fs::path& file, std::error_code cause) {
  if (cause.value() == ENOSPC || cause.value() == EDQUOT) {
    fail(ErrorCode::disk_full, file, ": the disk is full. Free some space and run again.");
  }
  fail(ErrorCode::write_failed, file, ": cannot be written (", cause.message(),
       "). Choose another place, or check its permissions.");
}

std::string read_stream(std::istream& in, const std::string& name, const limits::File& limit) {
  std::string bytes;
  for (std::string part(std::size_t{1} << 16U, '\0'); in;) {
    const std::size_t length = in.read(part.data(), std::ssize(part)).gcount();
    require_within(name, bytes.size() + length, limit);
    bytes.append(part, 0, length);
  }
  return bytes;
}

std::string read_file(const fs::path& file, std::size_t at_most) {
  const File in = open_to_read(file);
  std::string bytes(std::min<std::uintmax_t>(fs::file_size(file), at_most), '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), in.get()));
  if (std::ferror(in.get()) != 0) fail_to_read(file, last_error());
  return bytes;
}

FileBytes::FileBytes(const fs::path& file) {
  constexpr std::size_t kMostRead = 1 << 19;
  const File in = open_to_read(file);
  struct stat status{};
  if (fstat(fileno(in.get()), &status) != 0) fail_to_read(file, last_error());
  const auto length = static_cast<std::size_t>(status.st_size);
  if (length <= kMostRead) {
    const auto copy = std::make_shared_for_overwrite<char[]>(length);  // NOLINT(*-c-arrays)
    bytes_ = {copy.get(), std::fread(copy.get(), 1, length, in.get())};
    if (std::ferror(in.get()) != 0) fail_to_read(file, last_error());
    owner_ = copy;
    return;
  }
  void* start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, fileno(in.get()), 0);
  if (start == MAP_FAILED) fail_to_read(file, last_error());
  owner_ = {start, [length](void* mapped) { munmap(mapped, length); }};
  bytes_ = {static_cast<const char*>(start), length};
}

FileState::FileState(const fs::path& file) {
  struct stat own{};
  if (stat(file.c_str(), &own) != 0) return;
  const auto since_1970 = [](timespec time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  bytes = own.st_size;
#ifdef __APPLE__
  modified = since_1970(own.st_mtimespec);
  changed = since_1970(own.st_ctimespec);
#else
  modified = since_1970(own.st_mtim);
  changed = since_1970(own.st_ctim);
#endif
}

void require_within(const fs::path& file, const limits::File& limit) {
  open_to_read(file);
  require_within(file, fs::file_size(file), limit);
}

void require_within(const std::string& name, std::uint64_t bytes, const limits::File& limit) {
  if (bytes <= limit.bytes) return;
  std::uint64_t most = limit.bytes / 1000;
  std::size_t unit = 0;
  for (; most >= 1000; most /= 1000) ++unit;
  fail(ErrorCode::too_large, name, ": is over the limit of ", most, ' ', "kMG"[unit], "B for ",
       limit.kind, ". ", limit.remedy);
}

std::string read_file(const fs::path& file, const limits::File& limit) {
  require_within(file, limit);
  return read_file(file, limit.bytes);
}

void read_in_parts(const fs::path& file, const std::function<void(std::string_view)>& take) {
  const File in = open_to_read(file);
  std::string part(std::size_t{1} << 18U, '\0');
  while (std::feof(in.get()) == 0) {
    const std::size_t length = std::fread(part.data(), 1, part.size(), in.get());
    if (std::ferror(in.get()) != 0) fail_to_read(file, last_error());
    take({part.data(), length});
  }
}

void make_folder(const fs::path& folder) {
  if (folder.empty()) return;
  const auto kept = hold_off_abandonment();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_write(folder, error);
  if (access(folder.c_str(), W_OK) != 0) fail_to_write(folder, last_error());
}

void check_output_name(const fs::path& file, std::string_view extension) {
  if (lower_case(file.extension()) == extension && !fs::is_directory(file)) return;
  fail(ErrorCode::invalid_argument, file, ": give a file's name that ends in ", extension, '.');
}

void write_file(const fs::path& file, std::string_view bytes, Durability durability) {
  if (durability == Durability::machine) sweep_partials(file.parent_path());
  const Partial partial(file.parent_path());
  if (const std::error_code error = write_all(partial.path(), bytes, durability))
    fail_to_write(file, error);
  move_into_place(partial.path(), file);
  if (durability == Durability::machine) sync_to_disk(fs::absolute(file).parent_path());
}

void sync_to_disk(const fs::path& path) {
  const int opened = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const std::error_code error =
      opened >= 0 && fsync(opened) == 0 ? std::error_code() : last_error();
  if (opened >= 0) close(opened);
  // Some file systems cannot sync a folder, and one that may be written to need not be readable.
  if (error && !fs::is_directory(path)) fail_to_write(path, error);
}

void move_into_place(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) fail_to_write(to, error);
}

OutputFolder::OutputFolder(const fs::path& folder, std::vector<fs::path> trees)
    : mark_(folder), trees_(std::move(trees)) {
  // The mark comes first, so that there is still one if this run is killed while it sweeps.
  if (sweep_partials(folder)) sweep();
}

void OutputFolder::sweep() const {
  for (const fs::path& tree : trees_) {
    sweep_partials(tree);
    std::error_code ignored;
    for (fs::recursive_directory_iterator walk(tree, ignored); walk != end(walk);
         walk.increment(ignored)) {
      if (walk->is_directory(ignored)) sweep_partials(*walk);
    }
  }
}

FolderLock::FolderLock(const fs::path& folder) : folder_(opendir(folder.c_str()), &closedir) {}

bool FolderLock::try_exclusive() {
  return folder_ && flock(dirfd(folder_.get()), LOCK_EX | LOCK_NB) == 0;
}

void FolderLock::share() {
  if (folder_) flock(dirfd(folder_.get()), LOCK_SH);
}

FileAppender::FileAppender(fs::path file) : file_(std::move(file)) {
  make_folder(file_.parent_path());
  out_ = open_to_write(file_, "abe");
  if (!out_) fail_to_write(file_, last_error());
}

void FileAppender::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), out_.get()) != bytes.size()) {
    fail_to_write(file_, last_error());
  }
}

void FileAppender::flush() {
  if (std::fflush(out_.get()) != 0) fail_to_write(file_, last_error());
}

void FileAppender::close() {
  if (std::fclose(out_.release()) != 0) fail_to_write(file_, last_error());
}

}  // namespace fovea
