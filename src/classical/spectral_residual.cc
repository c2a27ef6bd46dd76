// Hou & Zhang 2007, as OpenCV has it: what is left of a picture when its spectrum's trend is gone.

#include <algorithm>
#include <cmath>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "classical/methods.h"
#include "classical/operations.h"

namespace fovea::classical {
namespace {

constexpr int kSide = 64;

// Bilinear with no antialiasing, and rounded to 8 bits before and after.
Map downsample_grey(const Rgb& picture) {
  const auto grey = [&](double x, double y) {
    const int column = std::clamp(static_cast<int>(x), 0, picture.size.width - 1);
    const int row = std::clamp(static_cast<int>(y), 0, picture.size.height - 1);
    return std::round(0.299 * picture.at(column, row, 0) + 0.587 * picture.at(column, row, 1) +
                      0.114 * picture.at(column, row, 2));
  };
  Map small({kSide, kSide});
  for (int row = 0; row < kSide; ++row) {
    const double y = std::max(0.0, (row + 0.5) * picture.size.height / kSide - 0.5);
    for (int column = 0; column < kSide; ++column) {
      const double x = std::max(0.0, (column + 0.5) * picture.size.width / kSide - 0.5);
      const auto along = [&](double at) {
        return std::lerp(grey(x, at), grey(x + 1, at), x - std::floor(x));
      };
      small.at(column, row) =
          static_cast<float>(std::round(std::lerp(along(y), along(y + 1), y - std::floor(y))));
    }
  }
  return small;
}

using Spectrum = Raster<std::complex<double>, 1>;

// Each pass transforms the rows and writes them as columns.
Spectrum fft_2d(Spectrum values, bool inverse) {
  Eigen::FFT<double> fft;
  std::array<std::complex<double>, kSide> line{};
  for (int pass = 0; pass < 2; ++pass) {
    Spectrum out(values.size);
    for (int y = 0; y < kSide; ++y) {
      const std::complex<double>* row = values.row(y).data();
      if (inverse) {
        fft.inv(line.data(), row, kSide);
      } else {
        fft.fwd(line.data(), row, kSide);
      }
      for (int x = 0; x < kSide; ++x) out.at(y, x) = line[x];
    }
    values = std::move(out);
  }
  return values;
}

Map residual_saliency(const Rgb& input, int /*threads*/) {
  Map map = downsample_grey(input);
  if (is_flat(map)) return Map(map.size);
  Spectrum spectrum(map.size);
  std::ranges::copy(map.values, spectrum.values.begin());
  spectrum = fft_2d(spectrum, false);

  std::ranges::transform(spectrum.values, map.values.begin(),
                         [](auto z) { return static_cast<float>(std::log(std::abs(z) + 1e-12)); });
  const AxisFilter box = sliding_filter(kSide, std::array{1.0, 1.0, 1.0}, -1, 1, Border::reflect);
  const Map trend = filter(map, box, box);
  for (std::size_t i = 0; i < map.values.size(); ++i) {
    const double residual = map.values[i] - trend.values[i];
    spectrum.values[i] = std::polar(std::exp(residual), std::arg(spectrum.values[i]));
  }

  std::ranges::transform(fft_2d(spectrum, true).values, map.values.begin(),
                         [](auto z) { return static_cast<float>(std::abs(z)); });
  normalise(map);
  return normalise_min_max(elementwise([](double v) { return std::pow(v * kSide * kSide, 2); },
                                       blur(map, 8, Border::reflect, 2)));
}

}  // namespace

Method spectral_residual() { return {limit_size, residual_saliency}; }

}  // namespace fovea::classical
