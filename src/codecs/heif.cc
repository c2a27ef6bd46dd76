// AVIF and HEIC, which share HEIF's container.

#include <libheif/heif.h>

#include <memory>
#include <new>

#include "base/bytes.h"
#include "base/fail.h"
#include "codecs/profile.h"
#include "codecs/traits.h"

namespace fovea {
namespace {

struct Boxes {
  bool has_still = false;
  bool has_movie = false;
  bool is_cut_off = false;
  std::size_t zeros_after_data = 0;
};

// Those at the top level. Each begins with its length, where 0 means all the rest and 1 that a
// longer number follows.
Boxes list_boxes(std::string_view file) {
  Boxes boxes;
  while (file.size() >= 8) {
    const std::string_view type = file.substr(4, 4);
    std::uint64_t length = read_unsigned(file, 0, 4, std::endian::big);
    if (length == 1) length = read_unsigned(file, 8, 8, std::endian::big);
    if (length < 8) length = file.size();
    boxes.has_still |= type == "meta";
    boxes.has_movie |= type == "moov";
    boxes.is_cut_off = length > file.size();
    if (type == "mdat") boxes.zeros_after_data = count_trailing_nul_bytes(file.substr(0, length));
    file.remove_prefix(std::min<std::uint64_t>(length, file.size()));
  }
  return boxes;
}

// An ICC profile comes before the code points. The decoder has applied their range already.
std::string make_tag_profile(const heif_image_handle* picture) {
  heif_color_profile_nclx* nclx = nullptr;
  if (heif_image_handle_get_raw_color_profile_size(picture) > 0 ||
      heif_image_handle_get_nclx_color_profile(picture, &nclx).code != heif_error_Ok) {
    return {};
  }
  const Cicp cicp{nclx->color_primaries, nclx->transfer_characteristics};
  heif_nclx_color_profile_free(nclx);
  return make_profile(cicp);
}

}  // namespace

FileTraits inspect_heif(std::string_view file) {
  const Boxes boxes = list_boxes(file);
  if (boxes.has_movie && !boxes.has_still && !boxes.is_cut_off)
    fail(ErrorCode::unsupported_format, "an image sequence with no still picture");

  const auto check = [&](const heif_error& error) {
    if (error.code == heif_error_Ok) return;
    const bool is_damaged = boxes.is_cut_off || (error.code != heif_error_Unsupported_feature &&
                                                 error.code != heif_error_Unsupported_filetype);
    fail(is_damaged ? ErrorCode::corrupt : ErrorCode::unsupported_format, error.message);
  };
  const std::unique_ptr<heif_context, decltype(&heif_context_free)> context(heif_context_alloc(),
                                                                            &heif_context_free);
  if (!context) throw std::bad_alloc();
  check(
      heif_context_read_from_memory_without_copy(context.get(), file.data(), file.size(), nullptr));
  heif_image_handle* handle = nullptr;
  check(heif_context_get_primary_image_handle(context.get(), &handle));
  const std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)> picture(
      handle, &heif_image_handle_release);
  return {.profile = make_tag_profile(handle),
          .is_animated = boxes.has_movie,
          .zeros_in_picture = boxes.zeros_after_data};
}

}  // namespace fovea
