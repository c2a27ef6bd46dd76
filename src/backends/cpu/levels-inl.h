// The int8 kernels' vector types, and their rounding of floats to levels. Like simd-inl.h, it is
// compiled once for each instruction set.
#if defined(FOVEA_LEVELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_LEVELS_INL_H
#undef FOVEA_LEVELS_INL_H
#else
#define FOVEA_LEVELS_INL_H
#endif

#include <array>

#include "backends/cpu/packed_network.h"
#include "imgproc/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {

using cpu::kPanel;
using cpu::Level;
using Floats = hn::ScalableTag<float>;
using Words = hn::RebindToSigned<Floats>;
using Shorts = hn::Repartition<std::int16_t, Floats>;
using Levels = hn::Repartition<Level, Floats>;
using FewLevels = hn::Rebind<Level, Floats>;
using Vector = hn::Vec<Floats>;
using Sums = hn::Vec<Words>;

inline constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Floats());
inline constexpr std::ptrdiff_t kVectors = kPanel / kLanes;  // In a pixel of a panel.

HWY_INLINE Sums round_to_words(Vector values) {
#if HWY_ARCH_X86
  return hn::NearestIntInRange(Words(), values);  // It spares the test for values over 2^31.
#else
  return hn::NearestInt(values);
#endif
}

// Four vectors, rounded and saturated.
HWY_INLINE hn::Vec<Levels> to_levels(const Vector* values) {
  const Sums a = round_to_words(values[0]);
  const Sums b = round_to_words(values[1]);
  const Sums c = round_to_words(values[2]);
  const Sums d = round_to_words(values[3]);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  // Packing interleaves the 128-bit blocks. One shuffle undoes that for both steps.
  const auto mixed = hn::ReorderDemote2To(Levels(), hn::ReorderDemote2To(Shorts(), a, b),
                                          hn::ReorderDemote2To(Shorts(), c, d));
  alignas(64) static constexpr auto kOrder = [] {
    std::array<std::int32_t, kLanes> order{};
    for (int i = 0; i < kLanes; ++i)
      order.at(i) = static_cast<int>(i % (kLanes / 4) * 4 + i / (kLanes / 4));
    return order;
  }();
  const auto order = hn::IndicesFromVec(Words(), hn::Load(Words(), kOrder.data()));
  return hn::BitCast(Levels(), hn::TableLookupLanes(hn::BitCast(Words(), mixed), order));
#else
  return hn::OrderedDemote2To(Levels(), hn::OrderedDemote2To(Shorts(), a, b),
                              hn::OrderedDemote2To(Shorts(), c, d));
#endif
}

}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
