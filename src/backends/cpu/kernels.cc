// A tile is a few pixels of one panel. Its sums stay in registers until they are stored, so every
// loop over a tile is unrolled.
#include "backends/cpu/kernels.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "imgproc/cpu_features.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): once for each instruction set.
#include "backends/cpu/levels-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

using namespace cpu;

// The pixels of a tile. A wide one fills the registers, and narrow ones do what is left.
constexpr int kNarrow = kOverreadPixels;
constexpr int kWide = kVectors == 1 ? 12 : kNarrow;
constexpr int kPanelsInRegisters = kVectors == 1 ? kPanelsAtOnce : 1;

// std::array would drop the vectors' attributes.
template <typename V, int Pixels>
using Tile = V[Pixels * kVectors];  // NOLINT(*-c-arrays)

HWY_INLINE Vector to_floats(const Level* levels) {
  return hn::ConvertTo(Floats(), hn::PromoteTo(Words(), hn::LoadU(FewLevels(), levels)));
}

// The constants for a tile's vector `i`.
HWY_INLINE Vector lanes_of(const std::array<float, kPanel>& constants, std::ptrdiff_t i) {
  return hn::Load(Floats(), &constants[i % kVectors * kLanes]);
}

template <int Pixels>
HWY_INLINE void store_tile(const Tile<Vector, Pixels>& tile, Panels out, int count) {
  constexpr std::ptrdiff_t kSize = Pixels * kVectors;
  if (out.is_float) {
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kSize; ++i) {
      if (i / kVectors < count)
        hn::StoreU(tile[i], Floats(), reinterpret_cast<float*>(out.data) + i * kLanes);
    }
    return;
  }
  auto* levels = reinterpret_cast<Level*>(out.data);
  FOVEA_UNROLLED
  for (std::ptrdiff_t i = 0; i < kSize; i += 4) {
    if (count == Pixels) {
      hn::StoreU(to_levels(&tile[i]), Levels(), levels + i * kLanes);
    } else if (i < count * kVectors) {
      hn::StoreN(to_levels(&tile[i]), Levels(), levels + i * kLanes,
                 (count * kVectors - i) * kLanes);
    }
  }
}

template <int Pixels>
HWY_INLINE void add_residual(Tile<Vector, Pixels>& tile, Panels residual,
                             const PanelConstants& constants) {
  FOVEA_UNROLLED
  for (std::ptrdiff_t i = 0; i < Pixels * kVectors; ++i) {
    const Vector value =
        residual.is_float
            ? hn::LoadU(Floats(), reinterpret_cast<const float*>(residual.data) + i * kLanes)
            : to_floats(reinterpret_cast<const Level*>(residual.data) + i * kLanes);
    tile[i] = hn::MulAdd(value, lanes_of(constants.residual_scale, i), tile[i]);
  }
}

template <int Pixels>
HWY_INLINE void activate(Tile<Vector, Pixels>& tile, const Epilogue& epilogue,
                         const PanelConstants& constants) {
  constexpr std::ptrdiff_t kSize = Pixels * kVectors;
  const Vector zero = hn::Zero(Floats());
  if (epilogue.curve == Curve::hard_swish) {
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kSize; ++i) {
      const Vector knee = lanes_of(constants.knee, i);
      const Vector gate = hn::Clamp(hn::Add(tile[i], knee), zero, hn::Add(knee, knee));
      tile[i] = hn::MulAdd(tile[i], gate, lanes_of(constants.zero, i));
    }
  } else if (epilogue.curve != Curve::none && epilogue.out.is_float) {  // Levels saturate at 0.
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kSize; ++i) tile[i] = hn::Max(tile[i], zero);
    if (epilogue.curve == Curve::relu) return;
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kSize; ++i) tile[i] = hn::Min(tile[i], hn::Set(Floats(), 1));
  }
}

// Applies the epilogue to a tile of sums, and stores its first `count` pixels.
template <int Pixels>
HWY_INLINE void finish(Tile<Vector, Pixels>& tile, const Epilogue& epilogue, int panel, int pixel,
                       int count) {
  const PanelConstants& constants = epilogue.constants[panel];
  FOVEA_UNROLLED
  for (std::ptrdiff_t i = 0; i < Pixels * kVectors; ++i)
    tile[i] = hn::MulAdd(tile[i], lanes_of(constants.scale, i), lanes_of(constants.bias, i));
  if (epilogue.residual.data != nullptr)
    add_residual<Pixels>(tile, epilogue.residual.from(panel, pixel), constants);
  activate<Pixels>(tile, epilogue, constants);
  store_tile<Pixels>(tile, epilogue.out.from(panel, pixel), count);
}

// The ways to multiply a word of input by a word of weights in each lane, and add it to a sum.
struct FloatProducts {
  static constexpr std::ptrdiff_t kPixelBytes = std::ptrdiff_t{4} * kPanel;
  static HWY_INLINE Sums add(Sums sum, Sums inputs, Sums weights) {
    const Floats d;
    return hn::BitCast(
        Words(), hn::MulAdd(hn::BitCast(d, inputs), hn::BitCast(d, weights), hn::BitCast(d, sum)));
  }
  static HWY_INLINE Vector total(Sums sum) { return hn::BitCast(Floats(), sum); }
};

struct ByteProducts {
  static constexpr std::ptrdiff_t kPixelBytes = kPanel;
  static HWY_INLINE Sums add(Sums sum, Sums inputs, Sums weights) {
    const auto levels = hn::BitCast(Levels(), inputs);
    const auto bytes = hn::BitCast(hn::RebindToSigned<Levels>(), weights);
#if HWY_ARCH_X86
    const auto pairs = hn::SatWidenMulPairwiseAdd(Shorts(), levels, bytes);
    sum = hn::Add(sum, hn::WidenMulPairwiseAdd(Words(), pairs, hn::Set(Shorts(), 1)));
    asm("" : "+v"(sum.raw));  // Or GCC reorders the additions, and runs out of registers.
    return sum;
#else
    return hn::SumOfMulQuadAccumulate(Words(), levels, bytes, sum);
#endif
  }
  static HWY_INLINE Vector total(Sums sum) { return hn::ConvertTo(Floats(), sum); }
};

// Highway has these instructions only in targets that need much else, which Cascade Lake, Alder
// Lake and Graviton 2 lack.
struct DotProducts : ByteProducts {
  static HWY_INLINE Sums add(Sums sum, Sums inputs, Sums weights) {
#if HWY_TARGET == HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(inputs.raw), "v"(weights.raw));
#elif HWY_TARGET == HWY_AVX2
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(inputs.raw), "x"(weights.raw));
#elif HWY_ARCH_ARM_A64
    asm(".arch armv8.2-a+dotprod\nsdot %0.4s, %1.16b, %2.16b"
        : "+w"(sum.raw)
        : "w"(inputs.raw), "w"(weights.raw));
#else
    sum = ByteProducts::add(sum, inputs, weights);
#endif
    return sum;
  }
};

template <typename Products, int PanelCount, int Pixels>
HWY_INLINE void multiply_tile(const Product& product, const Epilogue& epilogue, int panel,
                              int pixel, int count) {
  constexpr std::ptrdiff_t kSize = Pixels * kVectors;
  Tile<Sums, PanelCount * Pixels> sums;
  FOVEA_UNROLLED
  for (Sums& sum : sums) sum = hn::Zero(Words());
  const std::ptrdiff_t panel_words = std::ssize(product.offsets) * kPanel;
  const auto* weights =
      reinterpret_cast<const std::int32_t*>(product.weights) + panel * panel_words;
  const std::byte* first = product.in.data + pixel * Products::kPixelBytes;
  for (const std::int32_t offset : product.offsets) {
    Tile<Sums, PanelCount> columns;
    FOVEA_UNROLLED
    for (std::ptrdiff_t j = 0; j < PanelCount * kVectors; ++j)
      columns[j] = hn::Load(Words(), weights + j / kVectors * panel_words + j % kVectors * kLanes);
    weights += kPanel;
    const std::byte* words = first + offset;
    asm("" : "+r"(words));  // Or GCC keeps a pointer for each pixel, and runs out of registers.
    FOVEA_UNROLLED
    for (std::ptrdiff_t x = 0; x < Pixels; ++x) {
      std::int32_t word = 0;
      std::memcpy(&word, words + x * Products::kPixelBytes, sizeof word);
      const Sums inputs = hn::Set(Words(), word);
      FOVEA_UNROLLED
      for (std::ptrdiff_t j = 0; j < PanelCount * kVectors; ++j) {
        Sums& sum = sums[j / kVectors * kSize + x * kVectors + j % kVectors];
        sum = Products::add(sum, inputs, columns[j]);
      }
    }
  }
  FOVEA_UNROLLED
  for (int own = 0; own < PanelCount; ++own) {
    Tile<Vector, Pixels> tile;
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kSize; ++i) tile[i] = Products::total(sums[own * kSize + i]);
    finish<Pixels>(tile, epilogue, panel + own, pixel, count);
  }
}

template <typename Products, int PanelCount>
HWY_NOINLINE void multiply_panels(const Product product, const Epilogue epilogue, int panel) {
  int pixel = 0;
  for (; pixel + kWide <= product.pixels; pixel += kWide)
    multiply_tile<Products, PanelCount, kWide>(product, epilogue, panel, pixel, kWide);
  for (; pixel < product.pixels; pixel += kNarrow) {
    multiply_tile<Products, PanelCount, kNarrow>(product, epilogue, panel, pixel,
                                                 std::min(kNarrow, product.pixels - pixel));
  }
}

template <typename Products>
void multiply_by(const Product& product, const Epilogue& epilogue) {
  int panel = 0;
  for (; panel + kPanelsInRegisters <= product.panels; panel += kPanelsInRegisters)
    multiply_panels<Products, kPanelsInRegisters>(product, epilogue, panel);
  if (panel < product.panels) multiply_panels<Products, 1>(product, epilogue, panel);
}

void multiply(const Product& product, const Epilogue& epilogue) {
  if (product.in.is_float) {
    multiply_by<FloatProducts>(product, epilogue);
  } else if (cpu_features().dot_product) {
    multiply_by<DotProducts>(product, epilogue);
  } else {
    multiply_by<ByteProducts>(product, epilogue);
  }
}

// Adds one row of taps to every kVectors'th sum. Each input is loaded once. `left` is the column of
// the first, which like the last few may be outside the row. In a partial tile any may be.
template <int Kernel, int Step, int Pixels, bool IsPartial>
HWY_INLINE void add_taps(const float* row, int left, int width, const float* weights,
                         Vector* sums) {
  constexpr int kInputs = (Pixels - 1) * Step + Kernel;
  Tile<Vector, Kernel> taps;
  FOVEA_UNROLLED
  for (std::ptrdiff_t k = 0; k < Kernel; ++k) taps[k] = hn::Load(Floats(), weights + k * kPanel);
  FOVEA_UNROLLED
  for (int i = 0; i < kInputs; ++i) {
    if (i < Kernel / 2 && left + i < 0) continue;
    if ((IsPartial || i >= kInputs - Kernel / 2) && left + i >= width) continue;
    const Vector input = hn::Load(Floats(), row + (std::ptrdiff_t{left} + i) * kPanel);
    FOVEA_UNROLLED
    for (int k = i % Step; k < Kernel; k += Step) {
      const std::ptrdiff_t x = (i - k) / Step;
      if (i >= k && x < Pixels) sums[x * kVectors] = hn::MulAdd(input, taps[k], sums[x * kVectors]);
    }
  }
}

template <int Kernel, int Step, int Pixels, bool IsPartial>
HWY_INLINE void depthwise_tile(const DepthwiseRows& job, const Epilogue& epilogue, int panel, int x,
                               int y) {
  Tile<Vector, Pixels> sums;
  FOVEA_UNROLLED
  for (Vector& sum : sums) sum = hn::Zero(Floats());
  const int top = (job.first_row + y) * Step - Kernel / 2;
  const int end = std::min(Kernel, job.input.height - top);
  for (int k = std::max(0, -top); k < end; ++k) {
    const float* row = job.rows[top + k] + panel * job.stride;
    const float* weights = job.weights + (std::ptrdiff_t{panel} * Kernel + k) * Kernel * kPanel;
    FOVEA_UNROLLED
    for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
      add_taps<Kernel, Step, Pixels, IsPartial>(row + v * kLanes, x * Step - Kernel / 2,
                                                job.input.width, weights + v * kLanes, sums + v);
    }
  }
  finish<Pixels>(sums, epilogue, panel, y * job.output.width + x,
                 IsPartial ? std::min(Pixels, job.output.width - x) : Pixels);
}

template <int Kernel, int Step>
HWY_NOINLINE void depthwise_by(const DepthwiseRows job, const Epilogue epilogue) {
  const int width = job.output.width;
  for (int panel = 0; panel < job.panels; ++panel) {
    for (int y = 0; y < job.output.height; ++y) {
      int x = 0;
      for (; x + kWide <= width; x += kWide)
        depthwise_tile<Kernel, Step, kWide, false>(job, epilogue, panel, x, y);
      if (kWide > kNarrow && x + kNarrow < width) {
        depthwise_tile<Kernel, Step, kWide, true>(job, epilogue, panel, x, y);
      } else if (x < width) {
        depthwise_tile<Kernel, Step, kNarrow, true>(job, epilogue, panel, x, y);
      }
    }
  }
}

void depthwise(const DepthwiseRows& job, const Epilogue& epilogue) {
  if (job.kernel == 3) {
    (job.step == 1 ? depthwise_by<3, 1> : depthwise_by<3, 2>)(job, epilogue);
  } else {
    (job.step == 1 ? depthwise_by<5, 1> : depthwise_by<5, 2>)(job, epilogue);
  }
}

// In whole numbers, which are exact in any order.
void pool(const Level* in, int pixels, const PanelConstants& constants, Level* out) {
  const Floats d;
  Tile<Vector, kNarrow> means;
  for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
    Sums sum = hn::Zero(Words());
    for (std::ptrdiff_t i = 0; i < pixels; ++i)
      sum = hn::Add(sum,
                    hn::PromoteTo(Words(), hn::LoadU(FewLevels(), in + i * kPanel + v * kLanes)));
    const Vector mean = hn::Div(hn::ConvertTo(d, sum), hn::Set(d, static_cast<float>(pixels)));
    means[v] = hn::MulAdd(mean, lanes_of(constants.scale, v),
                          hn::Add(lanes_of(constants.bias, v), lanes_of(constants.zero, v)));
  }
  for (std::ptrdiff_t i = kVectors; i < kNarrow * kVectors; ++i) means[i] = hn::Zero(d);
  store_tile<kNarrow>(means, {reinterpret_cast<std::byte*>(out)}, 1);
}

void gate(const Level* in, int pixels, const PanelConstants& constants, const float* factors,
          Level* out) {
  Tile<Vector, 1> scale;
  Tile<Vector, 1> bias;
  FOVEA_UNROLLED
  for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
    const Vector factor = hn::Load(Floats(), factors + v * kLanes);
    scale[v] = hn::Mul(factor, lanes_of(constants.scale, v));
    bias[v] = hn::MulAdd(factor, lanes_of(constants.bias, v), lanes_of(constants.zero, v));
  }
  for (int left = pixels; left > 0; left -= kNarrow) {
    Tile<Vector, kNarrow> tile;
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kNarrow * kVectors; ++i, in += kLanes)
      tile[i] = hn::MulAdd(to_floats(in), scale[i % kVectors], bias[i % kVectors]);
    store_tile<kNarrow>(tile, {reinterpret_cast<std::byte*>(out)}, std::min(left, kNarrow));
    out += std::ptrdiff_t{kNarrow} * kPanel;
  }
}

void dequantise(const Level* in, const PanelConstants& constants, std::span<float> out) {
  for (std::ptrdiff_t i = 0; i < std::ssize(out) / kLanes; ++i) {
    hn::Store(hn::MulAdd(to_floats(in + i * kLanes), lanes_of(constants.scale, i),
                         lanes_of(constants.bias, i)),
              Floats(), &out[i * kLanes]);
  }
}

HWY_INLINE Vector mix(Vector a, Vector b, float towards_b) {
  return hn::MulAdd(hn::Sub(b, a), hn::Set(Floats(), towards_b), a);
}

void interpolate(const float* above, const float* below, float down, int width,
                 std::span<float> out) {
  const Floats d;
  const std::ptrdiff_t count = std::ssize(out) / kPanel;
  const float step = static_cast<float>(width) / static_cast<float>(count);
  for (std::ptrdiff_t x = 0; x < count; ++x) {
    const float place = std::max(0.0F, (static_cast<float>(x) + 0.5F) * step - 0.5F);
    const auto left = static_cast<std::ptrdiff_t>(place);
    const std::ptrdiff_t right = std::min<std::ptrdiff_t>(left + 1, width - 1);
    for (std::ptrdiff_t i = 0; i < kPanel; i += kLanes) {
      const std::ptrdiff_t a = left * kPanel + i;
      const std::ptrdiff_t b = right * kPanel + i;
      hn::Store(mix(mix(hn::Load(d, above + a), hn::Load(d, below + a), down),
                    mix(hn::Load(d, above + b), hn::Load(d, below + b), down),
                    place - static_cast<float>(left)),
                d, &out[x * kPanel + i]);
    }
  }
}

Kernels list_kernels() { return {multiply, depthwise, pool, gate, dequantise, interpolate}; }

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(list_kernels);

const cpu::Kernels& cpu::kernels() {
  cpu_features();  // For its cap.
  static const Kernels chosen = HWY_DYNAMIC_DISPATCH(list_kernels)();
  return chosen;
}

}  // namespace fovea
#endif
