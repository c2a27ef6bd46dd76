// Each pass takes one vector of channels of one picture, as a padded plane of floats that stays in
// the cache.
#include "backends/torch/depthwise_kernels.h"

#include <algorithm>
#include <array>
#include <vector>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/torch/depthwise_kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): once for each instruction set.
#include "imgproc/simd-inl.h"
// clang-format on
#include <hwy/aligned_allocator.h>

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;
using Halves = hn::Rebind<hwy::bfloat16_t, Floats>;
using Vector = hn::Vec<Floats>;

constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Floats());
constexpr int kTile = 6;  // Outputs at a time.

// One vector of channels, of every cell of a batch.
struct Channels {
  const DepthwiseJob& job;
  std::int64_t first;
  std::size_t count = std::min<std::int64_t>(kLanes, job.end - first);

  [[nodiscard]] HWY_INLINE Vector load(const float* values, std::int64_t cell) const {
    return hn::LoadN(Floats(), values + cell * job.channels + first, count);
  }
  HWY_INLINE void store(Vector vector, float* values, std::int64_t cell) const {
    hn::StoreN(vector, Floats(), values + cell * job.channels + first, count);
  }
  [[nodiscard]] HWY_INLINE Vector load_map(const void* map, std::int64_t cell) const {
    if (!job.is_bf16) return load(static_cast<const float*>(map), cell);
    const auto* own = static_cast<const hwy::bfloat16_t*>(map) + cell * job.channels + first;
    if (count == kLanes) return hn::PromoteTo(Floats(), hn::LoadU(Halves(), own));
    std::array<hwy::bfloat16_t, kLanes> padded{};
    std::copy_n(own, count, padded.begin());
    return hn::PromoteTo(Floats(), hn::LoadU(Halves(), padded.data()));
  }
  HWY_INLINE void store_map(Vector vector, void* map, std::int64_t cell) const {
    if (!job.is_bf16) {
      store(vector, static_cast<float*>(map), cell);
      return;
    }
    hn::StoreN(hn::DemoteTo(Halves(), vector), Halves(),
               static_cast<hwy::bfloat16_t*>(map) + cell * job.channels + first, count);
  }
};

// As large as the input, with zeros around it.
class Plane {
 public:
  explicit Plane(const DepthwiseJob& job)
      : reach_(job.kernel / 2),
        width_(job.input.width + job.kernel + kTile * job.stride),
        values_(width_ * (job.input.height + job.kernel) * kLanes) {}

  // From the top left of the padding.
  [[nodiscard]] const float* at(std::ptrdiff_t x, std::ptrdiff_t y) const {
    return &values_[(y * width_ + x) * kLanes];
  }

  // Puts a picture's map at every `step`th place.
  void fill(const Channels& channels, const void* map, std::int64_t picture, Size size, int step) {
    std::int64_t cell = picture * size.width * size.height;
    for (std::ptrdiff_t y = 0; y < size.height; ++y) {
      float* out = &values_[((reach_ + y * step) * width_ + reach_) * kLanes];
      for (int x = 0; x < size.width; ++x, out += step * kLanes)
        hn::Store(channels.load_map(map, cell++), Floats(), out);
    }
  }

 private:
  std::ptrdiff_t reach_;
  std::ptrdiff_t width_;
  hwy::AlignedVector<float> values_;
};

// `taps` are a vector each.
template <int Kernel, int Step>
void correlate(const Plane& plane, const Vector* taps, Vector bias, const Channels& channels,
               void* map, std::int64_t picture, Size size) {
  for (std::ptrdiff_t y = 0; y < size.height; ++y) {
    for (std::ptrdiff_t x = 0; x < size.width; x += kTile) {
      Vector sums[kTile];  // NOLINT(*-c-arrays)
      FOVEA_UNROLLED
      for (Vector& sum : sums) sum = bias;
      for (std::ptrdiff_t v = 0; v < Kernel; ++v) {
        const float* row = plane.at(x * Step, y * Step + v);
        FOVEA_UNROLLED
        for (std::ptrdiff_t u = 0; u < Kernel; ++u) {
          FOVEA_UNROLLED
          for (std::ptrdiff_t i = 0; i < kTile; ++i) {
            sums[i] = hn::MulAdd(hn::Load(Floats(), row + (i * Step + u) * kLanes),
                                 taps[v * Kernel + u], sums[i]);
          }
        }
      }
      FOVEA_UNROLLED
      for (std::ptrdiff_t i = 0; i < kTile; ++i) {
        if (x + i < size.width)
          channels.store_map(sums[i], map, (picture * size.height + y) * size.width + x + i);
      }
    }
  }
}

// Adds a picture's part to the gradients of the taps and, after them, of the bias.
template <int Kernel>
void add_gradients(const Plane& input, const Plane& gradient, const DepthwiseJob& job,
                   Vector* totals) {
  Vector sums[Kernel * Kernel + 1];  // NOLINT(*-c-arrays)
  FOVEA_UNROLLED
  for (Vector& sum : sums) sum = hn::Zero(Floats());
  for (int y = 0; y < job.input.height; y += job.stride) {
    for (int x = 0; x < job.input.width; x += job.stride) {
      const Vector own = hn::Load(Floats(), gradient.at(x + Kernel / 2, y + Kernel / 2));
      FOVEA_UNROLLED
      for (int tap = 0; tap < Kernel * Kernel; ++tap) {
        const float* row = input.at(x, y + tap / Kernel);
        sums[tap] = hn::MulAdd(hn::Load(Floats(), row + tap % Kernel * kLanes), own, sums[tap]);
      }
      sums[Kernel * Kernel] = hn::Add(sums[Kernel * Kernel], own);
    }
  }
  FOVEA_UNROLLED
  for (int i = 0; i <= Kernel * Kernel; ++i) totals[i] = hn::Add(totals[i], sums[i]);
}

constexpr int kMostTaps = 25;

void forward(const DepthwiseJob& job, const void* input, const float* weights, const float* bias,
             void* output) {
  const auto narrow = job.stride == 1 ? correlate<3, 1> : correlate<3, 2>;
  const auto wide = job.stride == 1 ? correlate<5, 1> : correlate<5, 2>;
  const auto run = job.kernel == 3 ? narrow : wide;
  Plane plane(job);
  Vector taps[kMostTaps];  // NOLINT(*-c-arrays)
  for (std::int64_t picture = 0; picture < job.pictures; ++picture) {
    for (std::int64_t first = job.first; first < job.end; first += kLanes) {
      const Channels channels{job, first};
      for (int tap = 0; tap < job.kernel * job.kernel; ++tap)
        taps[tap] = channels.load(weights, tap);
      plane.fill(channels, input, picture, job.input, 1);
      run(plane, taps, channels.load(bias, 0), channels, output, picture, job.output);
    }
  }
}

// The input's gradient is the output's, spread out by the stride, under the kernel turned round.
void backward(const DepthwiseJob& job, const void* input, const float* weights,
              const void* output_gradient, const DepthwiseGradients& gradients) {
  const int count = job.kernel * job.kernel;
  Plane plane(job);
  Plane spread(job);
  Vector taps[kMostTaps + 1];  // NOLINT(*-c-arrays)
  for (std::int64_t picture = 0; picture < job.pictures; ++picture) {
    for (std::int64_t first = job.first; first < job.end; first += kLanes) {
      const Channels channels{job, first};
      plane.fill(channels, input, picture, job.input, 1);
      spread.fill(channels, output_gradient, picture, job.output, job.stride);
      for (int tap = 0; tap < count; ++tap) taps[tap] = channels.load(gradients.weights, tap);
      taps[count] = channels.load(gradients.bias, 0);
      (job.kernel == 3 ? add_gradients<3> : add_gradients<5>)(plane, spread, job, taps);
      for (int tap = 0; tap < count; ++tap) channels.store(taps[tap], gradients.weights, tap);
      channels.store(taps[count], gradients.bias, 0);

      if (gradients.input == nullptr) continue;
      for (int tap = 0; tap < count; ++tap) taps[tap] = channels.load(weights, count - 1 - tap);
      (job.kernel == 3 ? correlate<3, 1> : correlate<5, 1>)(spread, taps, hn::Zero(Floats()),
                                                            channels, gradients.input, picture,
                                                            job.input);
    }
  }
}

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(forward);
HWY_EXPORT(backward);

void depthwise_forward(const DepthwiseJob& job, const void* input, const float* weights,
                       const float* bias, void* output) {
  HWY_DYNAMIC_DISPATCH(forward)(job, input, weights, bias, output);
}

void depthwise_backward(const DepthwiseJob& job, const void* input, const float* weights,
                        const void* output_gradient, const DepthwiseGradients& gradients) {
  HWY_DYNAMIC_DISPATCH(backward)(job, input, weights, output_gradient, gradients);
}

}  // namespace fovea
#endif
