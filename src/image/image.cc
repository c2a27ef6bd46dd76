#include "fovea/image.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/resample.h"
#include "image/format.h"
#include "image/jpeg.h"
#include "image/vips.h"

namespace fovea {
namespace {

using vips::VImage;

// A CMYK file with no profile is taken as browsers take it: each ink dims its primary.
VImage naive_cmyk_to_srgb(const VImage& image) {
  const double full = image.format() == VIPS_FORMAT_USHORT ? 65535 : 255;
  const VImage light = image.extract_band(0, VImage::option()->set("n", 4)).linear(-1 / full, 1);
  const VImage rgb = light.extract_band(0, VImage::option()->set("n", 3)) * light[3];
  return rgb.linear(255, 0.5)
      .cast(VIPS_FORMAT_UCHAR)
      .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
}

VImage to_srgb_over_white(VImage image) {
  if (image.get_typeof(VIPS_META_ICC_NAME) != 0) {
    // libvips ignores a profile that is broken or is for other channels, as viewers do.
    image = image.icc_transform("srgb", VImage::option()->set("embedded", true)->set("depth", 8));
  } else if (image.interpretation() == VIPS_INTERPRETATION_CMYK) {
    image = naive_cmyk_to_srgb(image);
  }
  if (image.interpretation() != VIPS_INTERPRETATION_sRGB) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.bands() > 3) {
    image = image.extract_band(0, VImage::option()->set("n", 4))
                .flatten(VImage::option()->set("background", std::vector<double>{255}));
  }
  return image.format() == VIPS_FORMAT_UCHAR ? image : image.cast(VIPS_FORMAT_UCHAR);
}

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

int jpeg_shrink(int spare) {
  return static_cast<int>(std::bit_floor(std::min<unsigned>(spare, 8)));
}

// EXIF orientations 5 to 8 swap the sides.
Size swapped_by(int orientation, Size size) {
  return orientation >= 5 ? Size{size.height, size.width} : size;
}

template <typename T, int Channels>
Raster<T, Channels> turned_upright(Raster<T, Channels> stored, int orientation) {
  if (orientation == 1) return stored;
  const bool swapped = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Raster<T, Channels> upright(swapped_by(orientation, stored.size));
  for (int y = 0; y < upright.size.height; ++y) {
    for (int x = 0; x < upright.size.width; ++x) {
      int column = swapped ? y : x;
      int row = swapped ? x : y;
      if (from_right) column = stored.size.width - 1 - column;
      if (from_bottom) row = stored.size.height - 1 - row;
      std::copy_n(&stored.at(column, row), Channels, &upright.at(x, y));
    }
  }
  return upright;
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
  int orientation = 1;
  // Grey or RGB in 8 bits, with no profile. libjpeg alone reads those sooner than libvips.
  bool is_plain_jpeg = false;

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
    try {
      const VImage header = load(VIPS_FAIL_ON_ERROR, 1);
      stored_size = {header.width(), header.height()};
      orientation = vips_image_get_orientation(header.get_image());
      is_plain_jpeg = format->name == "JPEG" && header.bands() <= 3 &&
                      header.format() == VIPS_FORMAT_UCHAR &&
                      header.get_typeof(VIPS_META_ICC_NAME) == 0;
    } catch (const vips::VError&) {
      fail_as_damaged("its header cannot be read");
    }
    if (static_cast<double>(stored_size.area()) > options.max_megapixels * 1e6) {
      fail(ErrorCode::too_large, name, ": at ", stored_size, " it is over the limit of ",
           options.max_megapixels, " megapixels. Raise the limit with --max-megapixels.");
    }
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

Size Image::size() const { return swapped_by(impl_->orientation, impl_->stored_size); }

bool Image::is_turned() const { return impl_->orientation != 1; }

Size Image::stored_size() const { return impl_->stored_size; }

Rgb Image::rgb() const { return rgb(size()); }

Rgb Image::rgb(Size size) const {
  if (size.width < 1 || size.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", size, ". Give a positive size.");
  }
  if (impl_->format == nullptr) {
    return size == impl_->stored_size ? impl_->pixels : resize(impl_->pixels, size);
  }
  const Size wanted = swapped_by(impl_->orientation, size);
  const auto times_larger = [wanted](int width, int height) {
    return std::max(1, std::min(width / wanted.width, height / wanted.height));
  };
  const Size stored = impl_->stored_size;
  const int spare = times_larger(stored.width, stored.height);
  Rgb pixels;
  if (impl_->is_plain_jpeg) {
    const int shrink = jpeg_shrink(spare);
    pixels = Rgb({stored.width / shrink, stored.height / shrink});
    impl_->require_whole_jpeg(shrink, &pixels);
  } else {
    pixels = impl_->decode(spare, [&](VImage image) {
      image = to_srgb_over_white(image);
      // Averaging blocks as the rows stream by keeps a huge picture out of memory.
      const int block = times_larger(image.width(), image.height()) / 2;
      return pull<Rgb>(block > 1 ? image.shrink(block, block) : image);
    });
  }
  if (pixels.size != wanted) pixels = resize(pixels, wanted);
  return turned_upright(std::move(pixels), impl_->orientation);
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
  return turned_upright(std::move(map), impl_->orientation);
}

}  // namespace fovea
