#include "core/files.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "core/fail.h"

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

[[noreturn]] void fail_to_write(const fs::path& file, std::error_code cause) {
  if (cause.value() == ENOSPC || cause.value() == EDQUOT) {
    fail(ErrorCode::disk_full, file, ": the disk is full. Free some space and run again.");
  }
  fail(ErrorCode::write_failed, file, ": cannot be written (", cause.message(),
       "). Choose another place, or check its permissions.");
}

std::error_code write_all(const fs::path& file, std::string_view bytes, Durability durability) {
  File out(std::fopen(file.c_str(), "wbe"));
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

std::string read_file(const fs::path& file, std::size_t at_most) {
  const File in = open_to_read(file);
  std::string bytes(std::min<std::uintmax_t>(fs::file_size(file), at_most), '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), in.get()));
  if (std::ferror(in.get()) != 0) fail_to_read(file, last_error());
  return bytes;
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
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_write(folder, error);
  if (access(folder.c_str(), W_OK) != 0) fail_to_write(folder, last_error());
}

fs::path partial_path(const fs::path& folder) {
  // The host is in the name because jobs on several machines may share a folder.
  static const std::string process = [] {
    std::string host(256, '\0');
    gethostname(host.data(), host.size() - 1);
    return message(host.substr(0, host.find('\0')), '-', getpid());
  }();
  static std::atomic<std::uint64_t> count;
  return folder / message(".fovea-", process, '-', count++, ".part");
}

bool is_partial(const fs::path& path) {
  return path.filename().string().starts_with(".fovea-") && path.extension() == ".part";
}

void write_file(const fs::path& file, std::string_view bytes, Durability durability) {
  make_folder(file.parent_path());
  const fs::path partial = partial_path(file.parent_path());
  std::error_code error = write_all(partial, bytes, durability);
  if (!error) fs::rename(partial, file, error);
  if (error) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    fail_to_write(file, error);
  }
}

FileAppender::FileAppender(fs::path file) : file_(std::move(file)) {
  make_folder(file_.parent_path());
  out_.reset(std::fopen(file_.c_str(), "abe"));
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
