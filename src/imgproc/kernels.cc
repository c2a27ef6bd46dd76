#include "imgproc/kernels.h"

#include <algorithm>
#include <type_traits>

#include "imgproc/cpu_features.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "imgproc/kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): once for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include "imgproc/simd-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;
using Integers = hn::RebindToSigned<Floats>;
using Bytes = hn::Rebind<std::uint8_t, Floats>;

template <typename T, typename Part>
HWY_INLINE hn::Vec<Floats> load_as_floats(const T* array, Part part) {
  if constexpr (std::is_same_v<T, float>) {
    return load(Floats(), array, part);
  } else {
    return hn::ConvertTo(Floats(), hn::PromoteTo(Integers(), load(Bytes(), array, part)));
  }
}

template <typename T>
void mix_pair(const RowPair<T> rows, bool accumulate, std::span<float> sum) {
  const Floats d;
  for_each_vector(d, sum.size(), [=](auto part) HWY_ATTR {
    const auto both = hn::MulAdd(hn::Set(d, rows.a_weight), load_as_floats(rows.a, part),
                                 hn::Mul(hn::Set(d, rows.b_weight), load_as_floats(rows.b, part)));
    store(accumulate ? hn::Add(load(d, sum.data(), part), both) : both, d, sum.data(), part);
  });
}

void mix_floats(const RowPair<float>& rows, bool accumulate, std::span<float> sum) {
  mix_pair(rows, accumulate, sum);
}
void mix_bytes(const RowPair<std::uint8_t>& rows, bool accumulate, std::span<float> sum) {
  mix_pair(rows, accumulate, sum);
}

// Each pixel is summed as one vector of four.
void filter_pixels(const float* row, const AxisFilter& across, float* out) {
  const hn::FixedTag<float, 4> d;
  for (int x = 0; x < across.outputs(); ++x, out += 3) {
    const float* pixel = row + std::ptrdiff_t{3} * across.first[x];
    auto sum = hn::Zero(d);
    for (const float weight : across.weights_of(x)) {
      sum = hn::Add(sum, hn::Mul(hn::Set(d, weight), hn::LoadU(d, pixel)));
      pixel += 3;
    }
    hn::StoreU(sum, d, out);
  }
}

void correlate(const float* row, std::span<const float> taps, std::span<float> sum) {
  const Floats d;
  for (const float tap : taps) {
    for_each_vector(d, sum.size(), [=](auto part) HWY_ATTR {
      store(hn::MulAdd(hn::Set(d, tap), load(d, row, part), load(d, sum.data(), part)), d,
            sum.data(), part);
    });
    ++row;
  }
}

void round_scaled(const float* values, float scale, std::span<std::uint8_t> out) {
  const Floats d;
  for_each_vector(d, out.size(), [=](auto part) HWY_ATTR {
    const auto levels = hn::MulAdd(hn::Set(d, scale), load(d, values, part), hn::Set(d, 0.5F));
    store(hn::DemoteTo(Bytes(), hn::ConvertTo(Integers(), levels)), Bytes(), out.data(),
          part);  // It saturates.
  });
}

void multiply_add(std::span<const std::uint8_t> levels, const float* scales, const float* shifts,
                  float* out) {
  const Floats d;
  for_each_vector(d, levels.size(), [=](auto part) HWY_ATTR {
    store(hn::MulAdd(load_as_floats(levels.data(), part), load(d, scales, part),
                     load(d, shifts, part)),
          d, out, part);
  });
}

void subtract(const std::uint8_t* a, const std::uint8_t* b, std::span<std::uint8_t> out) {
  const hn::ScalableTag<std::uint8_t> d;
  for_each_vector(d, out.size(), [=](auto part) HWY_ATTR {
    store(hn::Sub(load(d, a, part), load(d, b, part)), d, out.data(), part);
  });
}

void shifted_exp(std::span<const float> values, float shift, float* out) {
  const Floats d;
  for_each_vector(d, values.size(), [=](auto part) HWY_ATTR {
    store(hn::Exp(d, hn::Add(load(d, values.data(), part), hn::Set(d, shift))), d, out, part);
  });
}

std::uint8_t keep_colours(const std::uint8_t* rgba, std::span<std::uint8_t> rgb) {
  const hn::CappedTag<std::uint8_t, 16> d;
  const std::size_t pixels = rgb.size() / 3;
  auto alphas = hn::Set(d, 255);
  std::size_t x = 0;
  for (; x + hn::Lanes(d) <= pixels; x += hn::Lanes(d)) {
    hn::Vec<decltype(d)> r, g, b, a;  // NOLINT(readability-isolate-declaration)
    hn::LoadInterleaved4(d, rgba + 4 * x, r, g, b, a);
    hn::StoreInterleaved3(r, g, b, d, &rgb[3 * x]);
    alphas = hn::Min(alphas, a);
  }
  std::uint8_t least = hn::ReduceMin(d, alphas);
  for (; x < pixels; ++x) {
    std::copy_n(rgba + 4 * x, 3, &rgb[3 * x]);
    least = std::min(least, rgba[4 * x + 3]);
  }
  return least;
}

void widen(const char* bytes, std::span<float> out) {
  const hn::Rebind<hwy::float16_t, Floats> halves;
  const hn::Repartition<std::uint8_t, decltype(halves)> raw;
  for_each_vector(raw, 2 * out.size(), [=](auto part) HWY_ATTR {
    const auto values = hn::PromoteTo(
        Floats(),
        hn::BitCast(halves, load(raw, reinterpret_cast<const std::uint8_t*>(bytes), part)));
    hn::StoreN(values, Floats(), &out[part.first / 2], out.size() - part.first / 2);
  });
}

ValueRange min_max(std::span<const float> values) {
  const Floats d;
  auto least = hn::Set(d, values.front());
  auto most = least;
  for_each_vector(d, values.size(), [&](auto part) HWY_ATTR {
    const auto own = pad(d, load(d, values.data(), part), values.front(), part);
    least = hn::Min(least, own);
    most = hn::Max(most, own);
  });
  return {hn::ReduceMin(d, least), hn::ReduceMax(d, most)};
}

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

namespace {
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the cap comes before any kernel runs.
[[maybe_unused]] const CpuFeatures& capped = cpu_features();
}  // namespace

HWY_EXPORT(mix_floats);
HWY_EXPORT(mix_bytes);
HWY_EXPORT(filter_pixels);
HWY_EXPORT(correlate);
HWY_EXPORT(round_scaled);
HWY_EXPORT(multiply_add);
HWY_EXPORT(subtract);
HWY_EXPORT(shifted_exp);
HWY_EXPORT(keep_colours);
HWY_EXPORT(widen);
HWY_EXPORT(min_max);

void mix_row_pair(const RowPair<float>& rows, bool accumulate, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(mix_floats)(rows, accumulate, sum);
}

void mix_row_pair(const RowPair<std::uint8_t>& rows, bool accumulate, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(mix_bytes)(rows, accumulate, sum);
}

void filter_rgb_row(const float* row, const AxisFilter& across, float* out) {
  HWY_DYNAMIC_DISPATCH(filter_pixels)(row, across, out);
}

void add_correlation(const float* row, std::span<const float> taps, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(correlate)(row, taps, sum);
}

void round_to_bytes(const float* values, float scale, std::span<std::uint8_t> out) {
  HWY_DYNAMIC_DISPATCH(round_scaled)(values, scale, out);
}

void scale_and_shift(std::span<const std::uint8_t> levels, const float* scales, const float* shifts,
                     float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_add)(levels, scales, shifts, out);
}

void subtract_bytes(const std::uint8_t* a, const std::uint8_t* b, std::span<std::uint8_t> out) {
  HWY_DYNAMIC_DISPATCH(subtract)(a, b, out);
}

void exponentiate(std::span<const float> values, float shift, float* out) {
  HWY_DYNAMIC_DISPATCH(shifted_exp)(values, shift, out);
}

std::uint8_t drop_alpha(const std::uint8_t* rgba, std::span<std::uint8_t> rgb) {
  return HWY_DYNAMIC_DISPATCH(keep_colours)(rgba, rgb);
}

void widen_fp16(const char* bytes, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(widen)(bytes, out);
}

ValueRange find_range(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(min_max)(values);
}

}  // namespace fovea
#endif
