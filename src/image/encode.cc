#include <libdeflate.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <string_view>
#include <vector>

#include "core/fail.h"
#include "fovea/image.h"
#include "image/vips.h"

namespace fovea {
namespace {

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
          static_cast<char>(value >> 8U), static_cast<char>(value)};
}

void append_chunk(std::string& png, std::string_view type, std::string_view data) {
  png += big_endian(data.size());
  const std::size_t start = png.size();
  png.append(type).append(data);
  png += big_endian(libdeflate_crc32(0, png.data() + start, png.size() - start));
}

// Each row as its difference from the row above, which for a smooth map is nearly all zeros.
std::vector<std::uint8_t> filtered_rows(const Grey& picture) {
  constexpr std::uint8_t kFilterUp = 2;
  std::vector<std::uint8_t> rows(picture.values.size() + picture.size.height);
  auto out = rows.begin();
  for (int y = 0; y < picture.size.height; ++y) {
    *out++ = kFilterUp;
    const auto row = picture.row(y);
    out = y == 0 ? std::ranges::copy(row, out).out
                 : std::ranges::transform(row, picture.row(y - 1), out, std::minus()).out;
  }
  return rows;
}

}  // namespace

// Not through libvips, whose libpng and zlib take about twice as long as libdeflate on a map.
std::string encode_png(const Grey& picture) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), &libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::vector<std::uint8_t> rows = filtered_rows(picture);
  const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), rows.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(room);  // NOLINT(*-c-arrays)
  const std::size_t length =
      libdeflate_zlib_compress(compressor.get(), rows.data(), rows.size(), packed.get(), room);

  std::string png = "\x89PNG\r\n\x1A\n";
  const std::string eight_bit_grey = {8, 0, 0, 0, 0};
  append_chunk(png, "IHDR",
               big_endian(picture.size.width) + big_endian(picture.size.height) + eight_bit_grey);
  append_chunk(png, "IDAT", {packed.get(), length});
  append_chunk(png, "IEND", "");
  return png;
}

std::string encode_jpeg(const Rgb& picture) {
  constexpr int kLongestSide = 65500;
  if (std::max(picture.size.width, picture.size.height) > kLongestSide) {
    fail(ErrorCode::too_large, "a JPEG cannot be ", picture.size, ": its sides end at ",
         kLongestSide, " pixels. Ask for outputs other than the overlay.");
  }
  start_vips();
  const vips::VImage image =
      vips::VImage::new_from_memory(picture.values.data(), picture.values.size(),
                                    picture.size.width, picture.size.height, 3, VIPS_FORMAT_UCHAR);
  VipsBlob* blob = image.jpegsave_buffer(
      vips::VImage::option()->set("Q", 88)->set("keep", VIPS_FOREIGN_KEEP_NONE));
  const std::unique_ptr<VipsArea, decltype(&vips_area_unref)> area(&blob->area, &vips_area_unref);
  return {static_cast<const char*>(area->data), area->length};
}

}  // namespace fovea
