#include "codecs/decoder.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "codecs/bmp.h"
#include "io/files.h"

namespace fovea {
namespace {

using vips::VImage;

int jpeg_shrink(int reduction) {
  if (reduction >= 8) return 8;
  if (reduction >= 4) return 4;
  return reduction >= 2 ? 2 : 1;
}

std::string_view find_blob(const VImage& image, const char* name) {
  if (image.get_typeof(name) == 0) return {};
  std::size_t length = 0;
  const void* bytes = image.get_blob(name, &length);
  return {static_cast<const char*>(bytes), length};
}

VImage attach_profile(VImage image, std::string_view profile) {
  if (profile.empty()) return image;
  image = image.copy();
  vips_image_set_blob_copy(image.get_image(), VIPS_META_ICC_NAME, profile.data(), profile.size());
  return image;
}

// make_profile() describes RGB alone.
VImage to_three_channels(const VImage& image) {
  const bool is_deep = image.format() == VIPS_FORMAT_USHORT;
  return image.colourspace(is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB);
}

}  // namespace

Decoder::Decoder(std::filesystem::path file, std::string bytes, std::string name,
                 const ImageOptions& options)
    : file_(std::move(file)), bytes_(std::move(bytes)), name_(std::move(name)) {
  const std::string head =
      file_.empty() ? bytes_.substr(0, kSignatureBytes) : read_file(file_, kSignatureBytes);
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
  file_bytes_ = file_.empty() ? 0 : std::filesystem::file_size(file_);
  start_vips();
  read_header(options);
}

// A source, unlike a file name, is never searched for options in brackets.
vips::VSource Decoder::source() const {
  return file_.empty() ? vips::VSource::new_from_memory(bytes_.data(), bytes_.size())
                       : vips::VSource::new_from_file(file_.c_str());
}

Decoder::Mapping Decoder::map() const {
  const vips::VSource mapped = source();
  std::size_t length = 0;
  const void* bytes = vips_source_map(mapped.get_source(), &length);
  if (bytes == nullptr) fail(ErrorCode::unreadable, name_, ": cannot be read. Check its disk.");
  return {mapped, {static_cast<const char*>(bytes), length}};
}

// `use` throws Error with the cause alone.
void Decoder::with_bytes(const std::function<void(std::string_view)>& use) const {
  const Mapping file = map();
  try {
    use(file.bytes);
  } catch (const Error& error) {
    refuse(error.code(), error.what());
  }
}

void Decoder::read_header(const ImageOptions& options) {
  if (format_->inspect != nullptr)
    with_bytes([&](std::string_view bytes) { traits_ = format_->inspect(bytes); });
  if (format_->name == "BMP") {
    with_bytes([&](std::string_view bytes) { size_ = Bmp(bytes).size(); });
    pixel_bytes_ = 4;
  } else if (is_jpeg()) {
    read_jpeg_header();
  } else {
    read_vips_header();
  }
  if (traits_.orientation) orientation_ = Orientation(*traits_.orientation);
  has_more_frames_ |= traits_.is_animated;
  require_within_limits(options);
  // These decoders take zeros for data. A flat picture codes to a few, and EXIF may end in some.
  if (traits_.zeros_in_picture > 32 + size_.area() / 1000 + exif_bytes_)
    refuse(ErrorCode::corrupt, "its end is all zeros");
}

void Decoder::read_jpeg_header() try {
  jpeg_ = JpegReader(map().bytes).header();
  size_ = jpeg_.size;
  orientation_ = Orientation(jpeg_.orientation.value_or(1));
  is_interlaced_ = jpeg_.has_several_scans;
  pixel_bytes_ = jpeg_.channels;
} catch (const JpegDamage&) {
  refuse(ErrorCode::corrupt, "its header cannot be read");
}

void Decoder::read_vips_header() try {
  const VImage header = load(format_->name == "GIF" ? VIPS_FAIL_ON_WARNING : VIPS_FAIL_ON_ERROR, 1);
  size_ = {header.width(), header.height()};
  orientation_ = Orientation(vips_image_get_orientation(header.get_image()));
  has_more_frames_ = vips_image_get_n_pages(header.get_image()) > 1;
  is_interlaced_ = header.get_typeof("interlaced") != 0;
  needs_range_ = needs_range(header);
  pixel_bytes_ = VIPS_IMAGE_SIZEOF_PEL(header.get_image());
  exif_bytes_ = find_blob(header, VIPS_META_EXIF_NAME).size();
} catch (const vips::VError&) {
  refuse_as_undecodable(format_->name == "GIF" ? "its frames cannot all be read"
                                               : "its header cannot be read");
}

void Decoder::require_within_limits(const ImageOptions& options) const {
  if (static_cast<double>(size_.area()) > options.max_megapixels * 1e6) {
    fail(ErrorCode::too_large, name_, ": at ", size_, " it is over the limit of ",
         options.max_megapixels, " megapixels. Raise the limit with ", option("max_megapixels"),
         '.');
  }
  if (std::max(size_.width, size_.height) > limits::kPictureSide) {
    fail(ErrorCode::too_large, name_, ": at ", size_, " it is over the limit of ",
         limits::kPictureSide, " pixels a side. Cut it into parts.");
  }
  if (jpeg_.has_several_scans && count_scans(map().bytes) > limits::kJpegScans) {
    fail(ErrorCode::too_large, name_, ": is over the limit of ", limits::kJpegScans,
         " scans for a JPEG. Save it again.");
  }
}

std::uint64_t Decoder::memory_for(int reduction) const {
  // A JPEG's passes are gathered as coefficients of two bytes.
  std::uint64_t bytes =
      size_.area() * pixel_bytes_ * std::max(format_->copies, is_interlaced_ ? 2 : 0);
  if (format_->name != "PNG") bytes += file_bytes_;
  if (is_held_whole(reduction)) return bytes;
  // libvips keeps a band of rows for each step of a pipeline. Rounded up from measured peaks.
  constexpr int kRows = 1024;
  const auto [width, height] = is_jpeg() ? jpeg_size(reduction) : size_;
  return bytes + Size{width, std::min(height, kRows)}.area() * (2 * pixel_bytes_ + 12);
}

VImage Decoder::load(VipsFailOn fail_on, int reduction) const {
  VImage image;
  vips::VOption* options = VImage::option()
                               ->set("source", source())
                               ->set("out", &image)
                               ->set("access", VIPS_ACCESS_SEQUENTIAL)
                               ->set("fail_on", fail_on);
  if (format_->name == "WebP") {
    options->set("scale", 1.0 / reduction);
  } else if (format_->name == "TIFF") {
    // Else a tag or a strip may have 50 MB. inspect_tiff() limits them.
    options->set("unlimited", true);
  }
  VImage::call(std::string(format_->loader).c_str(), options);
  return select_bands(image, traits_);
}

void Decoder::decode(int reduction, const Reader& read) const {
  if (const std::shared_ptr<const Rgb> jpeg = read_whole_jpeg(reduction)) {
    read(attach_profile(to_vips(*jpeg), jpeg_.profile));
  } else if (is_jpeg()) {
    stream_jpeg(reduction, read);
  } else if (format_->name == "BMP") {
    decode_bmp(read);
  } else {
    decode_with_vips(reduction, read);
  }
}

void Decoder::decode_bmp(const Reader& read) const {
  Rgba pixels;
  VImage image;
  with_bytes([&](std::string_view bytes) {
    const Bmp bmp(bytes);
    pixels = bmp.decode();
    image = attach_profile(to_vips(pixels), bmp.profile());
    if (!bmp.has_alpha()) image = image.extract_band(0, VImage::option()->set("n", 3));
  });
  read(image);
}

void Decoder::decode_with_vips(int reduction, const Reader& read) const {
  VipsFailOn fail_on = VIPS_FAIL_ON_ERROR;
  if (format_->name == "TIFF") {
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
  with_bytes([](std::string_view bytes) {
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

void Decoder::read_samples(const Reader& read) const {
  if (is_jpeg()) {
    stream_jpeg(1, read);  // A grey one then stays grey.
  } else {
    decode(1, read);
  }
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

Size Decoder::jpeg_size(int reduction) const {
  return {size_.width / jpeg_shrink(reduction), size_.height / jpeg_shrink(reduction)};
}

bool Decoder::is_held_whole(int reduction) const {
  constexpr std::size_t kMostHeld = 32'000'000;
  const bool comes_as_rgb = jpeg_.channels == 3 || (jpeg_.channels == 1 && jpeg_.profile.empty());
  return comes_as_rgb && jpeg_size(reduction).area() <= kMostHeld;
}

void Decoder::read_jpeg(int reduction, int channels,
                        const std::function<void(JpegReader&)>& read_rows) const try {
  const Mapping file = map();
  JpegReader reader(file.bytes);
  if (reader.header().size != size_ || reader.header().channels != jpeg_.channels)
    throw JpegDamage("it changed while it was read");
  reader.start(jpeg_shrink(reduction), channels);
  read_rows(reader);
  reader.finish();
} catch (const JpegDamage& damage) {
  refuse(ErrorCode::corrupt, damage.what());
}

void Decoder::stream_jpeg(int reduction, const Reader& read) const {
  const int channels = jpeg_.channels;
  read_jpeg(reduction, channels, [&](JpegReader& reader) {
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
      read(attach_profile(stream_rows(jpeg_size(reduction), channels, read_row), jpeg_.profile));
    } catch (const vips::VError&) {
      refuse_as_undecodable(cause);
    }
  });
}

std::shared_ptr<Rgb> Decoder::read_whole_jpeg(int reduction) const {
  constexpr std::size_t kMostKept = 4'000'000;
  if (!is_held_whole(reduction)) return nullptr;
  const Size size = jpeg_size(reduction);
  const std::scoped_lock lock(mutex_);
  if (last_jpeg_ && last_jpeg_->size == size) return last_jpeg_;
  const auto decoded = std::make_shared<Rgb>(size);
  read_jpeg(reduction, 3, [&](JpegReader& reader) {
    for (int y = 0; y < size.height; ++y) reader.read_row(decoded->row(y));
  });
  if (size.area() <= kMostKept) last_jpeg_ = decoded;
  return decoded;
}

std::shared_ptr<Rgb> Decoder::read_srgb_jpeg(int reduction) const {
  return jpeg_.profile.empty() ? read_whole_jpeg(reduction) : nullptr;
}

void Decoder::refuse(ErrorCode code, std::string_view cause) const {
  if (code == ErrorCode::unsupported_format) {
    fail(code, name_, ": fovea does not read this kind of ", format_->name, " (", cause,
         "). Save it as PNG.");
  }
  fail(code, name_, ": the ", format_->name, " is cut off or damaged (", cause,
       "). Copy or export it again.");
}

// libvips keeps one error text for all threads, so its words might be about another picture. A TIFF
// that comes here has passed libtiff, so it is of a layout that libvips lacks.
void Decoder::refuse_as_undecodable(std::string_view cause) const {
  vips_error_clear();
  if (!traits_.layout.empty()) refuse(ErrorCode::unsupported_format, traits_.layout);
  refuse(ErrorCode::corrupt, cause);
}

}  // namespace fovea
