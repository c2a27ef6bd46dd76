#include "fovea/image.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/fail.h"
#include "codecs/direct_decoder.h"
#include "codecs/icc.h"
#include "codecs/vips_codecs.h"
#include "imgproc/boxes.h"
#include "imgproc/overlay.h"
#include "imgproc/resample.h"
#include "imgproc/views.h"

namespace fovea {
namespace {

template <int Channels>
Size checked_size(const Raster<std::uint8_t, Channels>& raster) {
  const Size size = raster.size;
  if (size.width < 1 || size.height < 1 || raster.values.size() != Channels * size.area()) {
    fail(ErrorCode::invalid_argument, raster.values.size(), " values do not make a ", size,
         " picture. Give ", Channels, " for each of at least one pixel.");
  }
  return size;
}

void require_within_limits(const std::string& name, Size size, const ImageOptions& options) {
  if (static_cast<double>(size.area()) > options.max_megapixels * 1e6) {
    fail(ErrorCode::too_large, name, ": at ", size, " it is over the limit of ",
         options.max_megapixels, " megapixels. Raise the limit with ", option("max_megapixels"),
         '.');
  }
  if (std::max(size.width, size.height) > limits::kPictureSide) {
    fail(ErrorCode::too_large, name, ": at ", size, " it is over the limit of ",
         limits::kPictureSide, " pixels a side. Cut it into parts.");
  }
}

std::string encode_rgb(const Rgb& pixels, std::string_view profile, const FileRequest& request) {
  if (request.format != FileFormat::jpeg ||
      std::max(pixels.size.width, pixels.size.height) > kLongestJpegSide)
    return vips_codecs().encode(pixels, profile, request);
  return write_jpeg(pixels, request.quality(),
                    JpegExtras{profile, request.credit, request.options.progressive});
}

}  // namespace

struct Image::Impl {
  // The picture is in one of these three.
  std::optional<PictureFile> file;
  std::optional<PixelView> opaque;  // In RGB or BGR.
  Rgba transparent;

  Rgb owned;  // What `opaque` shows, unless that is borrowed.
  PictureHeader header;
  ImageOptions limits;
  std::unique_ptr<DirectDecoder> direct;  // Null if only libvips can read it.

  explicit Impl(Size size) : header{size} {}
  Impl(const std::filesystem::path& path, std::string bytes, const std::string& name,
       const ImageOptions& options)
      : limits(options) {
    direct = DirectDecoder::open(file.emplace(path, std::move(bytes), name));
    header = direct ? direct->header() : vips().header();
    require_within_limits(name, header.size, options);
  }

  [[nodiscard]] const VipsPicture& vips() const {
    const std::scoped_lock lock(mutex_);
    if (!vips_) vips_ = file ? vips_codecs().open(*file) : vips_codecs().wrap(transparent);
    return *vips_;
  }

  void require_frames_within_limit() const {
    if (file &&
        1e-6 * header.frames * static_cast<double>(header.size.area()) > limits.max_megapixels) {
      fail(ErrorCode::too_large, file->name(), ": its ", header.frames, " frames of ", header.size,
           " are over the limit of ", limits.max_megapixels, " megapixels. Raise the limit with ",
           option("max_megapixels"), ", or ask for a format that holds one frame.");
    }
  }

  [[nodiscard]] Part to_stored(const Part& part) const {
    const Orientation orientation = header.orientation;
    if (!part.box.is_part_of(orientation.rotate_size(header.size)) ||
        std::min(part.size.width, part.size.height) < 1) {
      fail(ErrorCode::invalid_argument, file ? file->name() : "the picture",
           ": the part to cut out is empty or outside it.");
    }
    return {orientation.stored_box(part.box, header.size), orientation.rotate_size(part.size),
            part.is_padded};
  }

  // Upright, in the profile's colours. Nothing if it is for libvips.
  [[nodiscard]] std::optional<Rgb> read_directly(const Part& stored) const {
    constexpr Interpolation kSharp = Interpolation::lanczos;
    if (stored.is_padded) return {};
    if (opaque) return resize(sub_view(*opaque, stored.box), stored.size, kSharp);
    if (!direct || direct->is_grey_png()) return {};
    return direct->read(stored.box, stored.size, kSharp).transform([&](Rgb&& pixels) {
      return header.orientation.apply(std::move(pixels));
    });
  }

  template <typename Use>
  [[nodiscard]] auto with_vips(const Part& stored, const Use& use) const {
    if (!opaque) return use(vips(), stored);
    const Rgb box = resize(sub_view(*opaque, stored.box), stored.box.size());
    return use(*vips_codecs().wrap(box), {full_box(box.size), stored.size, stored.is_padded});
  }

  [[nodiscard]] std::uint64_t decoder_memory(int reduction) const {
    if (!file) return 0;
    // A JPEG's passes are gathered as coefficients of two bytes.
    const bool is_png = file->format().name == "PNG";
    std::uint64_t bytes = header.size.area() * header.pixel_bytes *
                          std::max(file->format().copies, header.is_interlaced ? 2 : 0);
    bytes += std::min<std::uint64_t>(kMostKeptBytes, header.size.area() * header.pixel_bytes);
    if (direct || !is_png) bytes += file->bytes_on_disk();
    const auto [width, height] = direct ? direct->reduced_size(reduction) : header.size;
    // libvips keeps a band of rows for each step of a pipeline. Rounded up from measured peaks.
    constexpr int kRows = 1024;
    const std::uint64_t bands =
        Size{width, std::min(height, kRows)}.area() * (2 * header.pixel_bytes + 12);
    if (!direct || !direct->can_hold(reduction)) return bytes + bands;
    return bytes + std::max(is_png ? bands : 0, 3 * Size{width, height}.area());
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<VipsPicture> vips_;
};

Image::Image(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Image Image::open(const std::filesystem::path& file, const ImageOptions& options) {
  if (file.empty()) fail(ErrorCode::not_found, "the path is empty. Give a picture's.");
  return Image(std::make_shared<Impl>(file, "", file.string(), options));
}

Image Image::from_bytes(std::string bytes, const std::string& name, const ImageOptions& options) {
  return Image(std::make_shared<Impl>("", std::move(bytes), name, options));
}

Image Image::from_pixels(Rgb pixels) {
  auto impl = std::make_shared<Impl>(checked_size(pixels));
  impl->owned = std::move(pixels);
  impl->opaque = as_view(impl->owned);
  return Image(std::move(impl));
}

Image Image::from_rgba(Rgba pixels) {
  auto impl = std::make_shared<Impl>(checked_size(pixels));
  impl->transparent = std::move(pixels);
  return Image(std::move(impl));
}

Image Image::from_view(const PixelView& view) {
  const bool rows_overlap =
      view.stride != 0 && std::abs(view.stride) < std::ptrdiff_t{view.channels()} * view.size.width;
  if (view.pixels == nullptr || view.size.width < 1 || view.size.height < 1 || rows_overlap) {
    fail(ErrorCode::invalid_argument, "a view of ", view.size, " with a stride of ", view.stride,
         " is no picture. Give its pixels, and the stride in bytes.");
  }
  if (view.channels() == 1) return from_pixels(to_rgb(view));
  if (view.channels() == 4) {
    std::optional<Rgb> colours = to_rgb_if_opaque(view);
    return colours ? from_pixels(std::move(*colours)) : from_rgba(to_rgba(view));
  }
  auto impl = std::make_shared<Impl>(view.size);
  impl->opaque = view;
  return Image(std::move(impl));
}

Size Image::size() const { return impl_->header.orientation.rotate_size(stored_size()); }

bool Image::is_turned() const { return impl_->header.orientation.exif() != 1; }

Size Image::stored_size() const { return impl_->header.size; }

bool Image::has_more_frames() const { return impl_->header.has_more_frames; }

int Image::frames() const { return impl_->header.frames; }

FileFormat Image::format() const {
  if (frames() > 1) return FileFormat::webp;
  const FileFormat own = impl_->file ? impl_->file->format().written_as : FileFormat::png;
  return own != FileFormat::heic || vips_codecs().can_write(own) ? own : FileFormat::jpeg;
}

std::uint64_t Image::memory_for(Size size) const {
  const Size stored = stored_size();
  const Size wanted =
      impl_->header.orientation.rotate_size({std::max(1, size.width), std::max(1, size.height)});
  const int reduction = reduction_factor(stored, wanted);
  const std::uint64_t block = std::clamp(reduction / 2, 1, 8);
  const bool is_one_step = wanted == stored && !is_turned();
  return impl_->decoder_memory(reduction) +
         3 * (wanted.area() + (is_one_step ? 0 : stored.area() / block / block));
}

Rgb Image::rgb() const { return rgb(size()); }

Rgb Image::rgb(Size size) const {
  if (size.width < 1 || size.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", size, ". Give a positive size.");
  }
  if (impl_->opaque) return resize(*impl_->opaque, size);
  const Orientation orientation = impl_->header.orientation;
  const Size wanted = orientation.rotate_size(size);
  const Box whole{0, 0, stored_size().width, stored_size().height};
  std::optional<Rgb> pixels;
  if (impl_->direct) pixels = impl_->direct->read(whole, wanted, Interpolation::cubic);
  if (pixels) {
    convert_to_srgb(*pixels, impl_->direct->profile());
    return orientation.apply(std::move(*pixels));
  }
  Rgb larger = impl_->vips().read_rgb(wanted);
  return orientation.apply(larger.size == wanted ? std::move(larger) : resize(larger, wanted));
}

Map Image::levels() const {
  if (!impl_->file) return vips_codecs().to_levels(rgb());
  std::optional<Map> map = impl_->direct ? impl_->direct->read_levels() : std::nullopt;
  return impl_->header.orientation.apply(map ? std::move(*map) : impl_->vips().read_levels());
}

std::vector<Rgb> Image::sample_frames(Size size, int most) const {
  if (frames() == 1) return {rgb(size)};
  impl_->require_frames_within_limit();
  const Orientation orientation = impl_->header.orientation;
  std::vector<Rgb> sample = impl_->vips().sample_frames(orientation.rotate_size(size), most);
  for (Rgb& frame : sample) frame = orientation.apply(std::move(frame));
  return sample;
}

Rgb Image::rgb_part(const Part& part, const SaveOptions& options) const {
  const Part stored = impl_->to_stored(part);
  if (std::optional<Rgb> pixels = impl_->read_directly(stored)) {
    if (impl_->direct) convert_to_srgb(*pixels, impl_->direct->profile());
    return std::move(*pixels);
  }
  return impl_->with_vips(stored, [&](const VipsPicture& picture, const Part& own) {
    return picture.read_part(own, impl_->header.orientation, options);
  });
}

std::string Image::encode_part(const Part& part, FileFormat format,
                               const SaveOptions& options) const {
  options.check(format);
  if (format == FileFormat::webp) impl_->require_frames_within_limit();
  const Part stored = impl_->to_stored(part);
  FileRequest request{format, options, {}, part.size != part.box.size()};
  if (impl_->file && !options.strip) request.credit = read_credit(impl_->file->read().view());

  std::optional<Rgb> pixels = impl_->read_directly(stored);
  if (!pixels) {
    return impl_->with_vips(stored, [&](const VipsPicture& picture, const Part& own) {
      return picture.encode_part(own, impl_->header.orientation, request);
    });
  }
  const DirectDecoder* direct = impl_->direct.get();
  if (direct == nullptr) return encode_rgb(*pixels, {}, request);
  if (direct->is_own_profile() && is_rgb_profile(direct->profile()))
    return encode_rgb(*pixels, direct->profile(), request);
  convert_to_srgb(*pixels, direct->profile());
  return encode_rgb(*pixels, {}, request);
}

std::string Image::encode_overlay(const Grey& heat) const {
  if (heat.size != size() || heat.values.size() != heat.size.area())
    fail(ErrorCode::invalid_argument, "a heat map of ", heat.size, " does not fit a picture of ",
         size(), '.');
  const DirectDecoder* direct = impl_->direct.get();
  std::shared_ptr<const YCbCr> planes;
  if (direct != nullptr && !is_turned() && is_like_srgb(direct->profile()))
    planes = direct->read_planes(1);
  if (!planes) {
    Rgb picture = rgb();
    overlay_heat(picture, heat);
    return encode_jpeg(picture);
  }
  YCbCr picture = to_420(*planes);
  planes.reset();
  overlay_heat(picture, heat);
  return write_jpeg(picture, kJpegQuality);
}

}  // namespace fovea
