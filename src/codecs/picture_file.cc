#include "codecs/picture_file.h"

#include <cmath>
#include <utility>

#include "base/fail.h"

namespace fovea {

PictureFile::PictureFile(std::filesystem::path path, std::string bytes, std::string name)
    : path_(std::move(path)), bytes_(std::move(bytes)), name_(std::move(name)) {
  const std::string head =
      path_.empty() ? bytes_.substr(0, kSignatureBytes) : read_file(path_, kSignatureBytes);
  if (head.empty()) fail(ErrorCode::corrupt, name_, ": the file is empty. Copy it again.");
  format_ = detect_format(head);
  if (format_ == nullptr && has_refused_extension(name_)) {
    fail(ErrorCode::unsupported_format, name_, ": fovea does not read ",
         std::filesystem::path(name_).extension(), " files. Save it as PNG.");
  }
  if (format_ == nullptr) {
    fail(ErrorCode::unsupported_format, name_, ": not a picture that fovea can read. Give a ",
         kReadableFormats, '.');
  }
  bytes_on_disk_ = path_.empty() ? 0 : std::filesystem::file_size(path_);
}

FileBytes PictureFile::read() const {
  return path_.empty() ? FileBytes(std::string_view(bytes_)) : FileBytes(path_);
}

void PictureFile::with_bytes(const std::function<void(std::string_view)>& use) const {
  const FileBytes file = read();
  try {
    use(file.view());
  } catch (const Error& error) {
    refuse(error.code(), error.what());
  }
}

void PictureFile::refuse(ErrorCode code, std::string_view cause) const {
  if (code == ErrorCode::unsupported_format) {
    fail(code, name_, ": fovea does not read this kind of ", format_->name, " (", cause,
         "). Save it as PNG.");
  }
  fail(code, name_, ": the ", format_->name, " is cut off or damaged (", cause,
       "). Copy or export it again.");
}

Box reduce_box(Box box, Size from, Size to) {
  const auto reduce = [](int start, int length, int all, int reduced) {
    const double scale = static_cast<double>(reduced) / all;
    const int count = std::clamp(static_cast<int>(std::lround(scale * length)), 1, reduced);
    return std::pair(std::min(static_cast<int>(std::lround(scale * start)), reduced - count),
                     count);
  };
  const auto [left, width] = reduce(box.x, box.width, from.width, to.width);
  const auto [top, height] = reduce(box.y, box.height, from.height, to.height);
  return {left, top, width, height};
}

}  // namespace fovea
