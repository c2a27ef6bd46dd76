#include "codecs/vips/decoder.h"

#include <map>
#include <utility>

#include "base/fail.h"
#include "codecs/vips/bmp.h"
#include "codecs/vips/heif.h"

namespace fovea {
namespace {

using vips::VImage;

const Loader& find_loader(const Format& format) {
  // No other loader of libvips sees a file.
  static const std::map<std::string_view, Loader> loaders = {
      {"JPEG", {}},
      {"PNG", {"pngload_source", inspect_png}},
      {"WebP", {"webpload_source", inspect_webp}},
      {"GIF", {"gifload_source"}},
      {"TIFF", {"tiffload_source", inspect_tiff}},
      {"AVIF", {nullptr, inspect_heif}},
      {"HEIC", {nullptr, inspect_heif}},
      {"BMP", {}}};
  return loaders.at(format.name);
}

std::string_view find_blob(const VImage& image, const char* name) {
  if (image.get_typeof(name) == 0) return {};
  std::size_t length = 0;
  const void* bytes = image.get_blob(name, &length);
  return {static_cast<const char*>(bytes), length};
}

// make_profile() describes RGB alone.
VImage to_three_channels(const VImage& image) {
  const bool is_deep = image.format() == VIPS_FORMAT_USHORT;
  return image.colourspace(is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB);
}

}  // namespace

Decoder::Decoder(const PictureFile& file) : file_(file), loader_(find_loader(file.format())) {
  start_vips();
  if (loader_.inspect != nullptr)
    file.with_bytes([&](std::string_view bytes) { traits_ = loader_.inspect(bytes); });
  if (is("BMP")) {
    file.with_bytes(
        [&](std::string_view bytes) { header_ = {.size = Bmp(bytes).size(), .pixel_bytes = 4}; });
  } else if (is("JPEG")) {
    jpeg_ = read_jpeg_header(file);
    header_ = jpeg_.as_picture();
  } else if (is_heif()) {
    file.with_bytes(
        [&](std::string_view bytes) { header_ = read_heif_header(bytes, exif_bytes_); });
  } else {
    read_vips_header();
  }
  if (traits_.orientation) header_.orientation = Orientation(*traits_.orientation);
  header_.has_more_frames |= traits_.is_animated;
  // These decoders take zeros for data. A flat picture codes to a few, and EXIF may end in some.
  if (traits_.zeros_in_picture > 32 + header_.size.area() / 1000 + exif_bytes_)
    file.refuse(ErrorCode::corrupt, "its end is all zeros");
}

// A source, unlike a file name, is never searched for options in brackets.
vips::VSource Decoder::source() const {
  if (!file_.path().empty()) return vips::VSource::new_from_file(file_.path().c_str());
  const std::string_view bytes = file_.read().view();
  return vips::VSource::new_from_memory(bytes.data(), bytes.size());
}

void Decoder::read_vips_header() try {
  const VImage header = load(is("GIF") ? VIPS_FAIL_ON_WARNING : VIPS_FAIL_ON_ERROR, 1);
  header_.size = {header.width(), header.height()};
  header_.orientation = Orientation(vips_image_get_orientation(header.get_image()));
  header_.has_more_frames = vips_image_get_n_pages(header.get_image()) > 1;
  if (!is("TIFF")) header_.frames = vips_image_get_n_pages(header.get_image());
  header_.is_interlaced = header.get_typeof("interlaced") != 0;
  needs_range_ = needs_range(header);
  header_.pixel_bytes = VIPS_IMAGE_SIZEOF_PEL(header.get_image());
  exif_bytes_ = find_blob(header, VIPS_META_EXIF_NAME).size();
} catch (const vips::VError&) {
  refuse_as_undecodable(is("GIF") ? "its frames cannot all be read" : "its header cannot be read");
}

VImage Decoder::load(VipsFailOn fail_on, int reduction, int frames) const {
  VImage image;
  vips::VOption* options = VImage::option()
                               ->set("source", source())
                               ->set("out", &image)
                               ->set("access", VIPS_ACCESS_SEQUENTIAL)
                               ->set("fail_on", fail_on);
  if (frames > 1) options->set("n", frames);
  if (is("WebP")) {
    options->set("scale", 1.0 / reduction);
  } else if (is("TIFF")) {
    // Else a tag or a strip may have 50 MB. inspect_tiff() limits them.
    options->set("unlimited", true);
  }
  VImage::call(loader_.operation, options);
  return select_bands(image, traits_);
}

void Decoder::decode(int reduction, const Reader& read) const {
  if (is("JPEG")) {
    stream_jpeg(reduction, read);
  } else if (is_heif()) {
    VImage image;
    file_.with_bytes([&](std::string_view bytes) { image = decode_heif(bytes); });
    read(image);
  } else if (is("BMP")) {
    decode_bmp(read);
  } else {
    decode_with_vips(reduction, read);
  }
}

void Decoder::decode_bmp(const Reader& read) const {
  Rgba pixels;
  VImage image;
  file_.with_bytes([&](std::string_view bytes) {
    const Bmp bmp(bytes);
    pixels = bmp.decode();
    image = attach_profile(to_vips(pixels), bmp.profile());
    if (!bmp.has_alpha()) image = image.extract_band(0, VImage::option()->set("n", 3));
  });
  read(image);
}

void Decoder::decode_with_vips(int reduction, const Reader& read) const {
  VipsFailOn fail_on = VIPS_FAIL_ON_ERROR;
  if (is("TIFF")) {
    // libtiff only warns, both of harmless quirks and of lost pixels. libvips fails on a warning
    // when it next reads, so one in the last rows is just logged.
    const std::size_t warnings = vips_warnings_on_this_thread();
    try {
      read(load(VIPS_FAIL_ON_WARNING, reduction));
      if (vips_warnings_on_this_thread() != warnings) require_whole_tiff();
      return;
    } catch (const vips::VError&) {
      vips_error_clear();
      require_whole_tiff();
      fail_on = VIPS_FAIL_ON_NONE;
    }
  }
  try {
    read(load(fail_on, reduction));
  } catch (const vips::VError&) {
    refuse_as_undecodable("its pixels cannot all be decoded");
  }
}

void Decoder::require_whole_tiff() const {
  file_.with_bytes([](std::string_view bytes) {
    if (const std::optional<std::string> damage = find_tiff_damage(bytes))
      fail(ErrorCode::corrupt, *damage);
  });
}

SampleRange Decoder::range() const {
  const std::scoped_lock lock(mutex_);
  if (needs_range_ && !range_)
    decode(1, [&](const VImage& image) { range_ = measure_range(image); });
  return range_.value_or(SampleRange());
}

void Decoder::read_colours(int reduction, const Reader& read) const {
  decode(reduction, [&, own = range()](VImage image) {
    image = standardise(image, own);
    if (traits_.is_negative)
      image = image.bands() == 1 ? image.invert() : image[0].invert().bandjoin(image[1]);
    read(traits_.profile.empty() ? image
                                 : attach_profile(to_three_channels(image), traits_.profile));
  });
}

void Decoder::read_frames(const std::function<void(int, VImage)>& read) const try {
  const VImage all = load(VIPS_FAIL_ON_ERROR, 1, header_.frames);
  const auto [width, height] = header_.size;
  for (int i = 0; i < header_.frames; ++i) read(i, all.extract_area(0, i * height, width, height));
} catch (const vips::VError&) {
  refuse_as_undecodable("its frames cannot all be read");
}

void Decoder::stream_jpeg(int reduction, const Reader& read) const {
  const int channels = jpeg_.channels;
  read_jpeg(file_, jpeg_, reduction, [&](JpegReader& reader) {
    std::string cause = "its pixels cannot all be decoded";
    const RowReader read_row = [&](std::span<std::uint8_t> row) {
      try {
        reader.read_row(row);
        return true;
      } catch (const JpegDamage& damage) {  // It may not cross libvips.
        cause = damage.what();
        return false;
      }
    };
    try {
      read(attach_profile(stream_rows(jpeg_.reduced_size(reduction), channels, read_row),
                          jpeg_.profile));
    } catch (const vips::VError&) {
      refuse_as_undecodable(cause);
    }
  });
}

// libvips keeps one error text for all threads, so its words might be about another picture. A TIFF
// that comes here has passed libtiff, so it is of a layout that libvips lacks.
void Decoder::refuse_as_undecodable(std::string_view cause) const {
  vips_error_clear();
  if (!traits_.layout.empty()) file_.refuse(ErrorCode::unsupported_format, traits_.layout);
  file_.refuse(ErrorCode::corrupt, cause);
}

}  // namespace fovea
