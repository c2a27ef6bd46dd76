#include "backends/cpu/onednn/kernels.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/onednn/kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): once for each instruction set.
#include "imgproc/simd-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

cpu::FilterQuantisation round_filter(std::span<float> filter, const float* scales,
                                     const float* means, float limit) {
  const hn::ScalableTag<float> d;
  auto abs_max = hn::Set(d, 1e-30F);
  for_each_vector(d, filter.size(), [&](auto part) HWY_ATTR {
    const auto scaled = hn::Mul(load(d, filter.data(), part), load(d, scales, part));
    store(scaled, d, filter.data(), part);
    abs_max = hn::Max(abs_max, hn::Abs(scaled));
  });
  const float range = hn::ReduceMax(d, abs_max);
  auto error = hn::Zero(d);
  for_each_vector(d, filter.size(), [&](auto part) HWY_ATTR {
    const auto exact = hn::Mul(load(d, filter.data(), part), hn::Set(d, limit / range));
    const auto rounded = hn::Round(exact);
    store(rounded, d, filter.data(), part);
    error = hn::MulAdd(hn::Sub(rounded, exact), load(d, means, part), error);
  });
  return {range / limit, hn::ReduceSum(d, error) * range / limit};
}

template <typename Byte>
void sum_bytes(std::span<const Byte> map, std::span<std::int32_t> sums) {
  const hn::ScalableTag<std::int32_t> d;
  const hn::Rebind<Byte, decltype(d)> bytes;
  for_each_vector(d, sums.size(), [&](auto part) HWY_ATTR {
    auto sum = load(d, sums.data(), part);
    for (std::size_t pixel = 0; pixel < map.size(); pixel += sums.size())
      sum = hn::Add(sum, hn::PromoteTo(d, load(bytes, &map[pixel], part)));
    store(sum, d, sums.data(), part);
  });
}

void sum_signed(std::span<const std::int8_t> map, std::span<std::int32_t> sums) {
  sum_bytes(map, sums);
}
void sum_unsigned(std::span<const std::uint8_t> map, std::span<std::int32_t> sums) {
  sum_bytes(map, sums);
}

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(round_filter);
HWY_EXPORT(sum_signed);
HWY_EXPORT(sum_unsigned);

cpu::FilterQuantisation cpu::quantise_filter(std::span<float> filter, const float* input_scales,
                                             const float* input_means, float limit) {
  return HWY_DYNAMIC_DISPATCH(round_filter)(filter, input_scales, input_means, limit);
}

void cpu::sum_channels(std::span<const std::int8_t> map, std::span<std::int32_t> sums) {
  HWY_DYNAMIC_DISPATCH(sum_signed)(map, sums);
}

void cpu::sum_channels(std::span<const std::uint8_t> map, std::span<std::int32_t> sums) {
  HWY_DYNAMIC_DISPATCH(sum_unsigned)(map, sums);
}

}  // namespace fovea
#endif
