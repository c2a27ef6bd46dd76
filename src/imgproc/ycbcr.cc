#include "imgproc/ycbcr.h"

#include <algorithm>
#include <cmath>

#include "imgproc/kernels.h"

namespace fovea {
namespace {

constexpr std::uint8_t kNoColour = 128;

// Gives a part of a plane at another size.
class PlaneResampler {
 public:
  // `across` and `down` are in fractions of the picture.
  PlaneResampler(const Plane& plane, Interval across, Interval down, Size size,
                 Interpolation interpolation, bool is_chroma)
      : width_(size.width) {
    const Size used = plane.used();
    across = {across.start * plane.width, across.length * plane.width};
    down = {down.start * plane.height, down.length * plane.height};
    const auto is_aligned = [](Interval part, int outputs) {
      return std::abs(part.length - outputs) + std::abs(part.start - std::round(part.start)) < 1e-6;
    };
    rows_ = {plane.samples.values.data(), plane.samples.size.width, used.width, 1};
    if (is_aligned(across, size.width) && is_aligned(down, size.height)) {
      rows_.first += std::lround(down.start) * rows_.stride + std::lround(across.start);
      return;
    }
    const auto kind = [&](Interval part, int outputs) {
      return is_chroma && part.length < outputs ? Interpolation::linear : interpolation;
    };
    across_ = resize_filter(used.width, across, size.width, kind(across, size.width));
    down_ = resize_filter(used.height, down, size.height, kind(down, size.height));
    // Only the columns that are read are filtered down.
    const int left = across_.first.front();
    for (int& first : across_.first) first -= left;
    rows_.first += left;
    rows_.width = across_.first.back() + across_.taps;
  }

  void write(int top, int count, std::uint8_t* out) const {
    if (across_.taps > 0) {
      filter_bytes(rows_, across_, down_, top, count, out);
      return;
    }
    for (int y = top; y < top + count; ++y)
      out = std::copy_n(rows_.first + y * rows_.stride, width_, out);
  }

 private:
  ByteRows rows_{};
  AxisFilter across_;  // Empty if the samples are only copied.
  AxisFilter down_;
  int width_;
};

// Its edges are repeated into the padding, so that no block has a false edge to code.
Plane padded_plane(const Plane* source, Size picture, int subsampling) {
  constexpr int kBlock = 16;
  const auto whole = [&](int length) {
    return (length + kBlock - 1) / kBlock * kBlock / subsampling;
  };
  Plane plane{Grey({whole(picture.width), whole(picture.height)}, kNoColour),
              1.0 * picture.width / subsampling, 1.0 * picture.height / subsampling};
  if (source == nullptr) return plane;
  const auto [width, height] = plane.used();
  const PlaneResampler resampler(*source, {0, width / plane.width}, {0, height / plane.height},
                                 plane.used(), Interpolation::linear, subsampling > 1);
  Grey band({width, kBlock});
  for (int y = 0; y < plane.samples.size.height; ++y) {
    if (y < height && y % kBlock == 0)
      resampler.write(y, std::min(kBlock, height - y), band.values.data());
    const std::span<const std::uint8_t> from = band.row(std::min(y, height - 1) % kBlock);
    const std::span<std::uint8_t> row = plane.samples.row(y);
    std::fill(std::ranges::copy(from, row.begin()).out, row.end(), from.back());
  }
  return plane;
}

}  // namespace

Size Plane::used() const {
  return {static_cast<int>(std::ceil(width - 1e-9)), static_cast<int>(std::ceil(height - 1e-9))};
}

Rgb to_rgb(const YCbCr& picture, Box box, Size size, Interpolation interpolation) {
  const Interval across{1.0 * box.x / picture.size.width, 1.0 * box.width / picture.size.width};
  const Interval down{1.0 * box.y / picture.size.height, 1.0 * box.height / picture.size.height};
  std::vector<PlaneResampler> resamplers;
  resamplers.reserve(picture.planes.size());
  for (const Plane& plane : picture.planes)
    resamplers.emplace_back(plane, across, down, size, interpolation, !resamplers.empty());
  Rgb out(size);
  for_each_band(size.height, picture.planes[0].used().area(), [&](int top, int count) {
    constexpr int kRows = 16;
    std::vector<Grey> bands(3, Grey({size.width, kRows}, kNoColour));
    for (const int end = top + count; top < end; top += kRows) {
      const int rows = std::min(kRows, end - top);
      for (std::size_t i = 0; i < resamplers.size(); ++i)
        resamplers[i].write(top, rows, bands[i].values.data());
      ycbcr_to_rgb(bands[0].values.data(), bands[1].values.data(), bands[2].values.data(),
                   {out.row(top).data(), rows * out.row(top).size()});
    }
  });
  return out;
}

YCbCr to_420(const YCbCr& picture) {
  YCbCr out{picture.size, {}};
  for (std::size_t i = 0; i < 3; ++i) {
    out.planes.push_back(padded_plane(i < picture.planes.size() ? &picture.planes[i] : nullptr,
                                      picture.size, i == 0 ? 1 : 2));
  }
  return out;
}

}  // namespace fovea
