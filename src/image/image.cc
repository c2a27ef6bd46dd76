#include "fovea/image.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/resample.h"
#include "image/colour.h"
#include "image/format.h"
#include "image/jpeg.h"
#include "image/orientation.h"
#include "image/save.h"
#include "image/vips.h"

namespace fovea {
namespace {

using vips::VImage;

template <typename T>
Map grey_of(const Raster<T, 3>& picture, const std::string& name) {
  Map grey(picture.size);
  double tint = 0;
  for (std::size_t i = 0; i < grey.values.size(); ++i) {
    const auto pixel = std::span(picture.values).subspan(3 * i, 3);
    grey.values[i] = static_cast<float>(std::accumulate(pixel.begin(), pixel.end(), 0.0) / 3);
    tint += std::ranges::max(pixel) - std::ranges::min(pixel);
  }
  // Lossy formats leave a grey picture slightly tinted.
  const double tolerated = 0.02 * std::abs(std::ranges::max(grey.values));
  if (tint > tolerated * static_cast<double>(grey.values.size())) {
    fail(ErrorCode::unsupported_format, name,
         ": is in colour, so its levels are not known. Save the map in grey, or as .npy.");
  }
  return grey;
}

int times_larger(Size size, Size wanted) {
  return std::max(1, std::min(size.width / wanted.width, size.height / wanted.height));
}

int jpeg_shrink(int spare) {
  return static_cast<int>(std::bit_floor(std::min<unsigned>(spare, 8)));
}

}  // namespace

struct Image::Impl {
  // The picture is in one of these three.
  std::filesystem::path file;
  std::string bytes;
  Rgb pixels;

  std::string name;
  const Format* format = nullptr;
  Size stored_size;
  Orientation orientation;
  std::uint64_t pixel_bytes = 0;
  std::uint64_t decoder_bytes = 0;  // What it holds, at whatever size the picture is wanted.
  // A JPEG in grey or RGB, which libjpeg alone reads sooner than libvips.
  bool is_simple_jpeg = false;
  std::string jpeg_profile;
  // A thumbnail is cut from the same pixels that the model's input came from.
  mutable std::mutex mutex;
  mutable std::shared_ptr<Rgb> last_jpeg;

  void read_header(std::string_view head, const ImageOptions& options) {
    if (head.empty()) fail(ErrorCode::corrupt, name, ": the file is empty. Copy it again.");
    format = detect_format(head);
    if (format == nullptr) {
      fail(ErrorCode::unsupported_format, name,
           ": not a picture that fovea can read. Give a JPEG, PNG, WebP, TIFF, AVIF, HEIC or GIF.");
    }
    if (format->loader.empty()) {
      fail(ErrorCode::unsupported_format, name, ": fovea does not read ", format->name,
           " files. Save it as PNG.");
    }
    start_vips();
    bool has_passes = false;
    try {
      const VImage header = load(VIPS_FAIL_ON_ERROR, 1);
      stored_size = {header.width(), header.height()};
      orientation = Orientation(vips_image_get_orientation(header.get_image()));
      has_passes = header.get_typeof("interlaced") != 0;
      pixel_bytes = VIPS_IMAGE_SIZEOF_PEL(header.get_image());
      // A JPEG's passes are gathered as coefficients of two bytes.
      decoder_bytes =
          stored_size.area() * pixel_bytes * std::max(format->copies, has_passes ? 2 : 0);
      const bool has_profile = header.get_typeof(VIPS_META_ICC_NAME) != 0;
      is_simple_jpeg = format->name == "JPEG" && header.format() == VIPS_FORMAT_UCHAR &&
                       (header.bands() == 3 || (header.bands() == 1 && !has_profile));
      if (is_simple_jpeg && has_profile) {
        std::size_t length = 0;
        const void* profile = header.get_blob(VIPS_META_ICC_NAME, &length);
        jpeg_profile.assign(static_cast<const char*>(profile), length);
      }
    } catch (const vips::VError&) {
      fail_as_damaged("its header cannot be read");
    }
    require_within_limits(options);
    if (format->name == "JPEG" && has_passes) require_few_scans();
    if (!file.empty() && format->name != "PNG") decoder_bytes += std::filesystem::file_size(file);
  }

  void require_within_limits(const ImageOptions& options) const {
    if (static_cast<double>(stored_size.area()) > options.max_megapixels * 1e6) {
      fail(ErrorCode::too_large, name, ": at ", stored_size, " it is over the limit of ",
           options.max_megapixels, " megapixels. Raise the limit with --max-megapixels.");
    }
    if (std::max(stored_size.width, stored_size.height) > limits::kPictureSide) {
      fail(ErrorCode::too_large, name, ": at ", stored_size, " it is over the limit of ",
           limits::kPictureSide, " pixels a side. Cut it into parts.");
    }
  }

  void require_few_scans() const {
    std::size_t scans = 0;
    const auto add = [&](std::string_view part) {
      scans += count_scans(part);
      if (scans <= limits::kJpegScans) return;
      fail(ErrorCode::too_large, name, ": is over the limit of ", limits::kJpegScans,
           " scans for a JPEG. Save it again.");
    };
    file.empty() ? add(bytes) : read_in_parts(file, add);
  }

  // `spare` is how many times smaller than stored the picture may come.
  [[nodiscard]] VImage load(VipsFailOn fail_on, int spare) const {
    // A source, unlike a file name, is never searched for options in brackets.
    const vips::VSource source = file.empty()
                                     ? vips::VSource::new_from_memory(bytes.data(), bytes.size())
                                     : vips::VSource::new_from_file(file.c_str());
    VImage image;
    vips::VOption* options = VImage::option()
                                 ->set("source", source)
                                 ->set("out", &image)
                                 ->set("access", VIPS_ACCESS_SEQUENTIAL)
                                 ->set("fail_on", fail_on);
    if (format->name == "JPEG") {
      options->set("shrink", jpeg_shrink(spare));
    } else if (format->name == "WebP") {
      options->set("scale", 1.0 / spare);
    }
    VImage::call(std::string(format->loader).c_str(), options);
    return image;
  }

  template <typename Convert>
  [[nodiscard]] auto decode(int spare, const Convert& convert) const {
    VipsFailOn fail_on = VIPS_FAIL_ON_ERROR;
    if (format->name == "JPEG") {
      // libvips fails on a warning only when it next reads, so one in the last rows is just logged.
      const std::size_t warnings = vips_warnings_on_this_thread();
      try {
        auto decoded = convert(load(VIPS_FAIL_ON_WARNING, spare));
        if (vips_warnings_on_this_thread() != warnings) require_whole_jpeg();
        return decoded;
      } catch (const vips::VError&) {
        vips_error_clear();
        require_whole_jpeg();
        fail_on = VIPS_FAIL_ON_NONE;
      }
    }
    try {
      return convert(load(fail_on, spare));
    } catch (const vips::VError&) {
      fail_as_damaged("its pixels cannot all be decoded");
    }
  }

  [[nodiscard]] Size jpeg_size(int spare) const {
    return {stored_size.width / jpeg_shrink(spare), stored_size.height / jpeg_shrink(spare)};
  }

  [[nodiscard]] bool is_held_whole(int spare) const {
    constexpr std::size_t kMostHeld = 32'000'000;
    return is_simple_jpeg && jpeg_size(spare).area() <= kMostHeld;
  }

  // libvips keeps a band of rows for each step of a pipeline. Rounded up from measured peaks.
  [[nodiscard]] std::uint64_t streaming_bytes(int spare) const {
    constexpr int kRows = 1024;
    if (format == nullptr || is_held_whole(spare)) return 0;
    const auto [width, height] = format->name == "JPEG" ? jpeg_size(spare) : stored_size;
    return Size{width, std::min(height, kRows)}.area() * (2 * pixel_bytes + 12);
  }

  // Null for another kind of picture, and for one that is better not held whole.
  [[nodiscard]] std::shared_ptr<Rgb> simple_jpeg(int spare) const {
    constexpr std::size_t kMostKept = 4'000'000;
    if (!is_held_whole(spare)) return nullptr;
    const Size size = jpeg_size(spare);
    const std::scoped_lock lock(mutex);
    if (last_jpeg && last_jpeg->size == size) return last_jpeg;
    const auto decoded = std::make_shared<Rgb>(size);
    require_whole_jpeg(jpeg_shrink(spare), decoded.get());
    if (size.area() <= kMostKept) last_jpeg = decoded;
    return decoded;
  }

  // Calls convert() with the stored colours and any profile, whatever the picture came from.
  template <typename Convert>
  [[nodiscard]] auto with_stored(int spare, const Convert& convert) const {
    const std::shared_ptr<const Rgb> jpeg = simple_jpeg(spare);
    if (format != nullptr && !jpeg) return decode(spare, convert);
    VImage image = view_of(jpeg ? *jpeg : pixels);
    if (!jpeg_profile.empty())
      vips_image_set_blob_copy(image.get_image(), VIPS_META_ICC_NAME, jpeg_profile.data(),
                               jpeg_profile.size());
    return convert(image);
  }

  void require_whole_jpeg(int shrink = 8, Rgb* decoded = nullptr) const {
    if (const auto damage = read_jpeg(file.empty() ? bytes : read_file(file), shrink, decoded)) {
      fail_as_damaged(*damage);
    }
  }

  // libvips keeps one error text for all threads, so its words might be about another picture.
  [[noreturn]] void fail_as_damaged(std::string_view detail) const {
    vips_error_clear();
    fail(ErrorCode::corrupt, name, ": the ", format->name, " is cut off or damaged (", detail,
         "). Copy or export it again.");
  }
};

Image::Image(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Image Image::open(const std::filesystem::path& file, const ImageOptions& options) {
  auto impl = std::make_shared<Impl>();
  impl->file = file;
  impl->name = file.string();
  impl->read_header(read_file(file, kSignatureBytes), options);
  return Image(std::move(impl));
}

Image Image::from_bytes(std::string bytes, std::string name, const ImageOptions& options) {
  auto impl = std::make_shared<Impl>();
  impl->bytes = std::move(bytes);
  impl->name = std::move(name);
  impl->read_header(impl->bytes, options);
  return Image(std::move(impl));
}

Image Image::from_pixels(Rgb pixels) {
  const Size size = pixels.size;
  if (size.width < 1 || size.height < 1 || pixels.values.size() != 3 * size.area()) {
    fail(ErrorCode::invalid_argument, pixels.values.size(), " values do not make a ", size,
         " picture. Give three for each of at least one pixel.");
  }
  auto impl = std::make_shared<Impl>();
  impl->stored_size = size;
  impl->pixels = std::move(pixels);
  return Image(std::move(impl));
}

Size Image::size() const { return impl_->orientation.turned(impl_->stored_size); }

bool Image::is_turned() const { return impl_->orientation.exif() != 1; }

Size Image::stored_size() const { return impl_->stored_size; }

FileFormat Image::format() const {
  return impl_->format != nullptr ? impl_->format->written_as : FileFormat::png;
}

std::uint64_t Image::memory_for(Size size) const {
  const Size stored = impl_->stored_size;
  const Size wanted =
      impl_->orientation.turned({std::max(1, size.width), std::max(1, size.height)});
  const int spare = times_larger(stored, wanted);
  const std::uint64_t block = std::clamp(spare / 2, 1, 8);
  const bool is_one_step = wanted == stored && impl_->jpeg_profile.empty() && !is_turned();
  return impl_->decoder_bytes + impl_->streaming_bytes(spare) +
         3 * (wanted.area() + (is_one_step ? 0 : stored.area() / block / block));
}

Rgb Image::rgb() const { return rgb(size()); }

Rgb Image::rgb(Size size) const {
  if (size.width < 1 || size.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", size, ". Give a positive size.");
  }
  if (impl_->format == nullptr) {
    return size == impl_->stored_size ? impl_->pixels : resize(impl_->pixels, size);
  }
  const Size wanted = impl_->orientation.turned(size);
  const int spare = times_larger(impl_->stored_size, wanted);
  std::shared_ptr<Rgb> pixels = impl_->jpeg_profile.empty() ? impl_->simple_jpeg(spare) : nullptr;
  const auto convert = [&](VImage image) {
    image = to_srgb_over_white(image);
    // Averaging blocks as the rows stream by keeps a huge picture out of memory.
    const int block = times_larger({image.width(), image.height()}, wanted) / 2;
    return pull<Rgb>(block > 1 ? image.shrink(block, block) : image);
  };
  if (!pixels) pixels = std::make_shared<Rgb>(impl_->with_stored(spare, convert));
  if (pixels->size != wanted) pixels = std::make_shared<Rgb>(resize(*pixels, wanted));
  if (pixels.use_count() > 1) return impl_->orientation.upright(*pixels);  // It is being kept.
  return impl_->orientation.upright(std::move(*pixels));
}

std::string Image::encode_part(Box box, Size size, FileFormat format) const {
  if (!box.is_part_of(this->size()) || std::min(size.width, size.height) < 1) {
    fail(ErrorCode::invalid_argument, impl_->name, ": the part to cut out is empty or outside it.");
  }
  const Size stored = impl_->stored_size;
  box = impl_->orientation.stored_box(box, stored);
  size = impl_->orientation.turned(size);
  VImage part = impl_->with_stored(times_larger(box.size(), size), [&](VImage image) {
    const auto reduced = [](int start, int length, int from, int to) {
      const double scale = static_cast<double>(to) / from;
      const int count = std::clamp(static_cast<int>(std::lround(scale * length)), 1, to);
      return std::pair(std::min(static_cast<int>(std::lround(scale * start)), to - count), count);
    };
    const auto [left, width] = reduced(box.x, box.width, stored.width, image.width());
    const auto [top, height] = reduced(box.y, box.height, stored.height, image.height());
    image = image.extract_area(left, top, width, height);
    if (image.interpretation() == VIPS_INTERPRETATION_CMYK) image = to_srgb(image);
    return stretched(image, size).copy_memory();
  });
  part = part.copy();
  part.set(VIPS_META_ORIENTATION, impl_->orientation.exif());
  return save(part.autorot(), format);
}

Map Image::levels() const {
  if (impl_->format == nullptr) return grey_of(impl_->pixels, "the picture");
  Map map = impl_->decode(1, [&](const VImage& image) {
    if (image.bands() >= 3) {
      const VImage colours = image.extract_band(0, VImage::option()->set("n", 3));
      return grey_of(pull<Raster<float, 3>>(colours.cast(VIPS_FORMAT_FLOAT)), impl_->name);
    }
    return pull<Map>(image[0].cast(VIPS_FORMAT_FLOAT));
  });
  return impl_->orientation.upright(std::move(map));
}

}  // namespace fovea
