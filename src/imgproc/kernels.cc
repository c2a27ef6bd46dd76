#include "imgproc/kernels.h"

#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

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

constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Floats());
using Vector = hn::Vec<Floats>;
using Square =
    Vector[kLanes];  // NOLINT(*-c-arrays): std::array would drop the vectors' attributes.

template <typename T>
HWY_INLINE void weigh_rows(const T* first, std::ptrdiff_t stride, std::span<const float> weights,
                           std::span<float> out) {
  const Floats d;
  constexpr std::size_t kAtOnce = 8;  // Enough sums to hide the latency of each.
  std::size_t x = 0;
  for (; x + kAtOnce * kLanes <= out.size(); x += kAtOnce * kLanes) {
    Vector sums[kAtOnce];  // NOLINT(*-c-arrays)
    FOVEA_UNROLLED
    for (Vector& sum : sums) sum = hn::Zero(d);
    for (const T* row = first + x; const float weight : weights) {
      FOVEA_UNROLLED
      for (std::size_t i = 0; i < kAtOnce; ++i)
        sums[i] = hn::MulAdd(hn::Set(d, weight), load_as_floats(row, Whole{i * kLanes}), sums[i]);
      row += stride;
    }
    FOVEA_UNROLLED
    for (std::size_t i = 0; i < kAtOnce; ++i) hn::StoreU(sums[i], d, &out[x + i * kLanes]);
  }
  for_each_vector(d, out.size() - x, [=](auto part) HWY_ATTR {
    Vector sum = hn::Zero(d);
    for (const T* row = first + x; const float weight : weights) {
      sum = hn::MulAdd(hn::Set(d, weight), load_as_floats(row, part), sum);
      row += stride;
    }
    store(sum, d, &out[x], part);
  });
}

void mix_floats(const float* first, std::ptrdiff_t stride, std::span<const float> weights,
                std::span<float> out) {
  weigh_rows(first, stride, weights, out);
}

// By log2(lanes) perfect shuffles.
HWY_INLINE void transpose_square(const float* in, std::ptrdiff_t stride, Square& rows) {
  const Floats d;
  FOVEA_UNROLLED
  for (std::ptrdiff_t i = 0; i < kLanes; ++i) rows[i] = hn::LoadU(d, in + i * stride);
  FOVEA_UNROLLED
  for (std::ptrdiff_t round = 1; round < kLanes; round *= 2) {
    Square mixed;
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kLanes / 2; ++i) {
      mixed[2 * i] = hn::InterleaveWholeLower(d, rows[i], rows[i + kLanes / 2]);
      mixed[2 * i + 1] = hn::InterleaveWholeUpper(d, rows[i], rows[i + kLanes / 2]);
    }
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kLanes; ++i) rows[i] = mixed[i];
  }
}

void transpose_map(const Map& map, Map& out) {
  const auto [width, height] = map.size;
  for (int top = 0; top < height; top += kLanes) {
    for (int left = 0; left < width; left += kLanes) {
      if (top + kLanes <= height && left + kLanes <= width) {
        Square columns;
        transpose_square(&map.row(top)[left], width, columns);
        FOVEA_UNROLLED
        for (int i = 0; i < kLanes; ++i) hn::StoreU(columns[i], Floats(), &out.at(top, left + i));
        continue;
      }
      for (int x = left; x < std::min<std::ptrdiff_t>(width, left + kLanes); ++x) {
        for (int y = top; y < std::min<std::ptrdiff_t>(height, top + kLanes); ++y)
          out.at(y, x) = map.at(x, y);
      }
    }
  }
}

bool enlarge_by_shuffles(const Map& map, const AxisFilter& across, Map& out) {
  const Floats d;
  const int outputs = across.outputs();
  if (map.size.width < kLanes || outputs < kLanes || !std::ranges::is_sorted(across.first))
    return false;
  for (int x = 0; x + kLanes <= outputs; ++x) {
    if (across.first[x + kLanes - 1] + across.taps - across.first[x] > kLanes) return false;
  }
  // For each vector of outputs: where its inputs start, each lane's first, and each tap's weights.
  // The last overlaps the one before it.
  const std::ptrdiff_t vectors = (outputs + kLanes - 1) / kLanes;
  const auto left_of = [&](std::ptrdiff_t v) { return std::min(v * kLanes, outputs - kLanes); };
  std::vector<int> starts(vectors);
  std::vector<std::int32_t> places(vectors * kLanes);
  std::vector<float> weights(places.size() * across.taps);
  for (std::ptrdiff_t v = 0; v < vectors; ++v) {
    starts[v] = std::min<int>(across.first[left_of(v)], map.size.width - int{kLanes});
    for (std::ptrdiff_t lane = 0; lane < kLanes; ++lane) {
      const std::ptrdiff_t x = left_of(v) + lane;
      places[v * kLanes + lane] = across.first[x] - starts[v];
      for (int tap = 0; tap < across.taps; ++tap)
        weights[(v * across.taps + tap) * kLanes + lane] = across.weights[x * across.taps + tap];
    }
  }
  const int taps = across.taps;
  for (int y = 0; y < map.size.height; ++y) {
    const float* in = map.row(y).data();
    float* row = out.row(y).data();
    const float* weight = weights.data();
    for (std::ptrdiff_t v = 0; v < vectors; ++v) {
      const Vector inputs = hn::LoadU(d, in + starts[v]);
      auto place = hn::LoadU(Integers(), &places[v * kLanes]);
      Vector sum = hn::Zero(d);
      for (int tap = 0; tap < taps; ++tap, weight += kLanes) {
        sum = hn::MulAdd(hn::LoadU(d, weight),
                         hn::TableLookupLanes(inputs, hn::IndicesFromVec(d, place)), sum);
        place = hn::Add(place, hn::Set(Integers(), 1));
      }
      hn::StoreU(sum, d, row + left_of(v));
    }
  }
  return true;
}

void blend_levels(std::span<std::uint8_t> samples, const std::uint32_t* tints) {
  const hn::ScalableTag<std::uint16_t> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  for_each_vector(d, samples.size(), [=](auto part) HWY_ATTR {
    const auto both = load(d, reinterpret_cast<const std::uint16_t*>(tints), part);
    const auto own = hn::PromoteTo(d, load(bytes, samples.data(), part));
    const auto mixed = hn::MulAdd(own, hn::DupEven(both), hn::DupOdd(both));
    store(hn::TruncateTo(bytes, hn::ShiftRight<8>(mixed)), bytes, samples.data(), part);
  });
}

// It saturates.
HWY_INLINE hn::Vec<Bytes> to_bytes(Vector values) {
  return hn::DemoteTo(Bytes(), hn::ConvertTo(Integers(), hn::Add(values, hn::Set(Floats(), 0.5F))));
}

// Each of `columns` and `sums` is a vector: one value of each row of a band.
template <std::ptrdiff_t Channels>
HWY_INLINE void filter_across(const float* columns, const AxisFilter& across, float* sums) {
  const Floats d;
  for (int x = 0; x < across.outputs(); ++x, sums += Channels * kLanes) {
    Vector pixel[Channels];  // NOLINT(*-c-arrays)
    FOVEA_UNROLLED
    for (Vector& sum : pixel) sum = hn::Zero(d);
    const float* column = columns + across.first[x] * Channels * kLanes;
    for (const float weight : across.weights_of(x)) {
      FOVEA_UNROLLED
      for (Vector& sum : pixel) {
        sum = hn::MulAdd(hn::Set(d, weight), hn::Load(d, column), sum);
        column += kLanes;
      }
    }
    FOVEA_UNROLLED
    for (std::ptrdiff_t c = 0; c < Channels; ++c) hn::Store(pixel[c], d, sums + c * kLanes);
  }
}

// A band of as many rows as there are lanes is filtered down, transposed, filtered across in whole
// vectors, and transposed back.
void filter_bands(const ByteRows& in, const AxisFilter& across, const AxisFilter& down, int top,
                  int count, std::uint8_t* out) {
  const Floats d;
  const std::ptrdiff_t length = std::ptrdiff_t{in.width} * in.channels;
  const std::ptrdiff_t out_length = std::ptrdiff_t{across.outputs()} * in.channels;
  // An odd number of vectors, so that a square's rows fall in different sets of the cache.
  const std::ptrdiff_t stride = ((std::max(length, out_length) + kLanes - 1) / kLanes | 1) * kLanes;
  thread_local std::vector<float> scratch;
  scratch.resize(std::max<std::size_t>(scratch.size(), (2 * stride + 1) * kLanes));
  float* const rows =
      scratch.data() + (-reinterpret_cast<std::uintptr_t>(scratch.data()) / sizeof(float)) % kLanes;
  float* const columns = rows + stride * kLanes;
  for (const int end = top + count; top < end; top += kLanes, out += kLanes * out_length) {
    const int height = std::min<int>(kLanes, end - top);
    for (int y = 0; y < height; ++y) {
      weigh_rows(in.first + down.first[top + y] * in.stride, in.stride, down.weights_of(top + y),
                 {rows + y * stride, static_cast<std::size_t>(length)});
    }
    Square square;
    for (std::ptrdiff_t x = 0; x < length; x += kLanes) {
      transpose_square(rows + x, stride, square);
      FOVEA_UNROLLED
      for (std::ptrdiff_t i = 0; i < kLanes; ++i)
        hn::Store(square[i], d, columns + (x + i) * kLanes);
    }
    if (in.channels == 1) filter_across<1>(columns, across, rows);
    if (in.channels == 3) filter_across<3>(columns, across, rows);
    for (std::ptrdiff_t x = 0; x < out_length; x += kLanes) {
      transpose_square(rows + x * kLanes, kLanes, square);
      FOVEA_UNROLLED
      for (std::ptrdiff_t y = 0; y < kLanes; ++y) {
        if (y >= height) continue;
        if (x + kLanes <= out_length) {
          hn::StoreU(to_bytes(square[y]), Bytes(), out + y * out_length + x);
        } else {
          hn::StoreN(to_bytes(square[y]), Bytes(), out + y * out_length + x, out_length - x);
        }
      }
    }
  }
  if (constexpr std::size_t kMostKept = 1 << 20; scratch.size() > kMostKept)
    scratch = std::vector<float>();
}

void convert_colours(const std::uint8_t* y, const std::uint8_t* cb, const std::uint8_t* cr,
                     std::span<std::uint8_t> rgb) {
  const hn::ScalableTag<std::int16_t> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  // In 64ths of a level. A factor is in units of 2^-14, which with the further shift makes 2^-15.
  const auto times = [=](auto chroma, double factor) HWY_ATTR {
    return hn::MulFixedPoint15(chroma, hn::Set(d, static_cast<std::int16_t>(factor * (1 << 14))));
  };
  const auto level = [=](auto luma, auto more) HWY_ATTR {
    return hn::DemoteTo(bytes, hn::ShiftRight<6>(hn::SaturatedAdd(luma, more)));
  };
  for_each_vector(bytes, rgb.size() / 3, [=](auto part) HWY_ATTR {
    const auto luma =
        hn::Add(hn::ShiftLeft<6>(hn::PromoteTo(d, load(bytes, y, part))), hn::Set(d, 32));
    const auto blue =
        hn::ShiftLeft<7>(hn::Sub(hn::PromoteTo(d, load(bytes, cb, part)), hn::Set(d, 128)));
    const auto red =
        hn::ShiftLeft<7>(hn::Sub(hn::PromoteTo(d, load(bytes, cr, part)), hn::Set(d, 128)));
    std::array<std::uint8_t, 3 * hn::MaxLanes(bytes)> last;
    constexpr bool kIsWhole = std::is_same_v<decltype(part), Whole>;
    hn::StoreInterleaved3(level(luma, times(red, 1.402)),
                          level(luma, hn::Add(times(blue, -0.344136), times(red, -0.714136))),
                          level(luma, times(blue, 1.772)), bytes,
                          kIsWhole ? &rgb[3 * part.first] : last.data());
    if constexpr (!kIsWhole) std::copy_n(last.begin(), 3 * part.count, &rgb[3 * part.first]);
  });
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
    store(to_bytes(hn::Mul(hn::Set(d, scale), load(d, values, part))), Bytes(), out.data(), part);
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
HWY_EXPORT(filter_bands);
HWY_EXPORT(enlarge_by_shuffles);
HWY_EXPORT(blend_levels);
HWY_EXPORT(transpose_map);
HWY_EXPORT(convert_colours);
HWY_EXPORT(correlate);
HWY_EXPORT(round_scaled);
HWY_EXPORT(multiply_add);
HWY_EXPORT(subtract);
HWY_EXPORT(shifted_exp);
HWY_EXPORT(keep_colours);
HWY_EXPORT(widen);
HWY_EXPORT(min_max);

void mix_rows(const float* first, std::ptrdiff_t stride, std::span<const float> weights,
              std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(mix_floats)(first, stride, weights, out);
}

void filter_bytes(const ByteRows& in, const AxisFilter& across, const AxisFilter& down, int top,
                  int count, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(filter_bands)(in, across, down, top, count, out);
}

bool enlarge_rows(const Map& map, const AxisFilter& across, Map& out) {
  return HWY_DYNAMIC_DISPATCH(enlarge_by_shuffles)(map, across, out);
}

void blend_pairs(std::span<std::uint8_t> samples, const std::uint32_t* tints) {
  HWY_DYNAMIC_DISPATCH(blend_levels)(samples, tints);
}

void transpose_floats(const Map& map, Map& out) { HWY_DYNAMIC_DISPATCH(transpose_map)(map, out); }

void ycbcr_to_rgb(const std::uint8_t* y, const std::uint8_t* cb, const std::uint8_t* cr,
                  std::span<std::uint8_t> rgb) {
  HWY_DYNAMIC_DISPATCH(convert_colours)(y, cb, cr, rgb);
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
