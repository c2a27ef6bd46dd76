// A picture's file, on disk or in memory, and what every decoder learns from its header.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "codecs/format.h"
#include "codecs/orientation.h"
#include "fovea/error.h"
#include "io/files.h"

namespace fovea {

// The most that a decoder keeps of a picture between calls.
inline constexpr std::size_t kMostKeptBytes = 12'000'000;

struct PictureHeader {
  Size size;  // As stored.
  Orientation orientation{};
  bool has_more_frames = false;
  bool is_interlaced = false;
  std::uint64_t pixel_bytes = 0;
  int frames = 1;  // Of an animation that can be read.
};

class PictureFile {
 public:
  // Of `bytes` if there is no `path`. Throws Error unless it begins as a picture does.
  PictureFile(std::filesystem::path path, std::string bytes, std::string name);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] std::uint64_t bytes_on_disk() const { return bytes_on_disk_; }

  [[nodiscard]] FileBytes read() const;
  // `use` throws Error with the cause alone.
  void with_bytes(const std::function<void(std::string_view)>& use) const;
  // As a kind that is not read, or else as damaged.
  [[noreturn]] void refuse(ErrorCode code, std::string_view cause) const;

 private:
  std::filesystem::path path_;
  std::string bytes_;
  std::string name_;
  const Format* format_ = nullptr;
  std::uint64_t bytes_on_disk_ = 0;
};

// How many times smaller than `size` a picture may come.
inline int reduction_factor(Size size, Size wanted) {
  return std::max(1, std::min(size.width / wanted.width, size.height / wanted.height));
}

// Where a box of a picture of the size `from` is, when that is reduced to `to`.
Box reduce_box(Box box, Size from, Size to);

}  // namespace fovea
