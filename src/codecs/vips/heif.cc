#include "codecs/vips/heif.h"

#include <libheif/heif.h>

#include <cmath>
#include <memory>
#include <new>
#include <vector>

#include "base/bytes.h"
#include "base/fail.h"
#include "base/text.h"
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

class Heif {
 public:
  explicit Heif(std::string_view file) : boxes_(list_boxes(file)) {
    if (boxes_.has_movie && !boxes_.has_still && !boxes_.is_cut_off)
      fail(ErrorCode::unsupported_format, "an image sequence with no still picture");
    if (!context_) throw std::bad_alloc();
    check(heif_context_read_from_memory_without_copy(context_.get(), file.data(), file.size(),
                                                     nullptr));
    heif_image_handle* handle = nullptr;
    check(heif_context_get_primary_image_handle(context_.get(), &handle));
    picture_.reset(handle);
  }

  void check(const heif_error& error) const {
    if (error.code == heif_error_Ok) return;
    const bool is_damaged = boxes_.is_cut_off || (error.code != heif_error_Unsupported_feature &&
                                                  error.code != heif_error_Unsupported_filetype);
    fail(is_damaged ? ErrorCode::corrupt : ErrorCode::unsupported_format, trim(error.message));
  }

  [[nodiscard]] const Boxes& boxes() const { return boxes_; }
  [[nodiscard]] const heif_image_handle* picture() const { return picture_.get(); }
  [[nodiscard]] int pictures() const {
    return heif_context_get_number_of_top_level_images(context_.get());
  }
  [[nodiscard]] Size size() const {
    return {heif_image_handle_get_width(picture()), heif_image_handle_get_height(picture())};
  }
  [[nodiscard]] int bands() const {
    return heif_image_handle_has_alpha_channel(picture()) != 0 ? 4 : 3;
  }
  [[nodiscard]] bool is_deep() const {
    return heif_image_handle_get_luma_bits_per_pixel(picture()) > 8;
  }

  [[nodiscard]] std::string profile() const {
    std::string bytes(heif_image_handle_get_raw_color_profile_size(picture()), '\0');
    if (!bytes.empty()) check(heif_image_handle_get_raw_color_profile(picture(), bytes.data()));
    return bytes;
  }

 private:
  Boxes boxes_;
  std::unique_ptr<heif_context, decltype(&heif_context_free)> context_{heif_context_alloc(),
                                                                       &heif_context_free};
  std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)> picture_{
      nullptr, &heif_image_handle_release};
};

heif_chroma interleaved_chroma(const Heif& heif) {
  if (heif.is_deep())
    return heif.bands() == 4 ? heif_chroma_interleaved_RRGGBBAA_LE
                             : heif_chroma_interleaved_RRGGBB_LE;
  return heif.bands() == 4 ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
}

}  // namespace

FileTraits inspect_heif(std::string_view file) {
  const Heif heif(file);
  return {.profile = make_tag_profile(heif.picture()),
          .is_animated = heif.boxes().has_movie,
          .zeros_in_picture = heif.boxes().zeros_after_data};
}

PictureHeader read_heif_header(std::string_view file, std::size_t& metadata_bytes) {
  const Heif heif(file);
  if (heif.size().width < 1 || heif.size().height < 1) fail(ErrorCode::corrupt, "it has no size");
  std::vector<heif_item_id> blocks(
      heif_image_handle_get_number_of_metadata_blocks(heif.picture(), nullptr));
  heif_image_handle_get_list_of_metadata_block_IDs(heif.picture(), nullptr, blocks.data(),
                                                   static_cast<int>(blocks.size()));
  for (const heif_item_id block : blocks)
    metadata_bytes += heif_image_handle_get_metadata_size(heif.picture(), block);
  return {
      .size = heif.size(),
      .has_more_frames = heif.pictures() > 1,
      .pixel_bytes = static_cast<std::uint64_t>(heif.is_deep() ? 2 * heif.bands() : heif.bands())};
}

vips::VImage decode_heif(std::string_view file) {
  const Heif heif(file);
  heif_image* decoded = nullptr;
  heif.check(heif_decode_image(heif.picture(), &decoded, heif_colorspace_RGB,
                               interleaved_chroma(heif), nullptr));
  const std::unique_ptr<heif_image, decltype(&heif_image_release)> owned(decoded,
                                                                         &heif_image_release);
  constexpr heif_channel kAll = heif_channel_interleaved;
  const auto [width, height] = heif.size();
  int stride = 0;
  const std::uint8_t* rows = heif_image_get_plane_readonly(decoded, kAll, &stride);
  if (rows == nullptr || heif.size() != Size{heif_image_get_width(decoded, kAll),
                                             heif_image_get_height(decoded, kAll)})
    fail(ErrorCode::corrupt, "its pixels are not of the size that it states");

  vips::VImage image = vips::VImage::new_memory();
  VipsImage* own = image.get_image();
  vips_image_init_fields(own, width, height, heif.bands(),
                         heif.is_deep() ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                         heif.is_deep() ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB, 1,
                         1);
  if (vips_image_write_prepare(own) != 0) throw std::bad_alloc();
  for (int y = 0; y < height; ++y, rows += stride)
    std::memcpy(VIPS_IMAGE_ADDR(own, 0, y), rows, VIPS_IMAGE_SIZEOF_LINE(own));
  if (heif.is_deep()) {
    const double top = std::exp2(heif_image_get_bits_per_pixel_range(decoded, kAll)) - 1;
    image = image.linear(65535 / top, 0.5).cast(VIPS_FORMAT_USHORT);
  }
  return attach_profile(image, heif.profile());
}

}  // namespace fovea
