// The products are the fused network's: queries and softmax weights are its maps of levels, and
// keys and values its packed weights. A few queries go through all three steps while their scores
// are in the cache.
#include "backends/cpu/onednn/attention_kernels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <type_traits>
#include <vector>

#include "backends/cpu/kernels.h"
#include "base/thread_pool.h"
#include "imgproc/cpu_features.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/onednn/attention_kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): once for each instruction set.
#include "backends/cpu/levels-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

using namespace cpu;
using Halves = hn::Rebind<hwy::bfloat16_t, Floats>;

constexpr std::ptrdiff_t kQueries = 12;  // At a time.
constexpr std::ptrdiff_t kLine = sizeof(CacheLine);
constexpr float kLowestLevel = std::numeric_limits<Level>::min();

HWY_INLINE Vector read(const float* values) { return hn::LoadU(Floats(), values); }
HWY_INLINE Vector read(const std::uint16_t* values) {
  return hn::PromoteTo(Floats(),
                       hn::LoadU(Halves(), reinterpret_cast<const hwy::bfloat16_t*>(values)));
}
HWY_INLINE void write(Vector vector, float* values) { hn::StoreU(vector, Floats(), values); }
HWY_INLINE void write(Vector vector, std::uint16_t* values) {
  hn::StoreU(hn::DemoteTo(Halves(), vector), Halves(), reinterpret_cast<hwy::bfloat16_t*>(values));
}
HWY_INLINE Vector all(float value) { return hn::Set(Floats(), value); }

// 2^x for x up to 8, within 0.2%.
HWY_INLINE Vector power_of_two(Vector x) {
  x = hn::Max(x, all(-24));
  const Sums whole = round_to_words(x);
  const Vector rest = hn::Sub(x, hn::ConvertTo(Floats(), whole));
  const Vector near_one =
      hn::MulAdd(hn::MulAdd(rest, all(0.23843F), all(0.70345F)), rest, all(1.00044F));
  return hn::BitCast(Floats(), hn::Add(hn::BitCast(Words(), near_one), hn::ShiftLeft<23>(whole)));
}

// One head's part of a map: a row for each cell.
template <typename Value>
struct Rows {
  Value* first;
  std::ptrdiff_t stride;

  [[nodiscard]] Value* at(std::ptrdiff_t cell, std::ptrdiff_t channel) const {
    return first + cell * stride + channel;
  }
};

// By channel.
struct Ranges {
  std::vector<float> middle, radius;
};

class Int8Head {
 public:
  Int8Head(std::ptrdiff_t cells, std::ptrdiff_t width)
      : cells_(cells),
        width_(width),
        key_panels_((cells + kPanel - 1) / kPanel),
        // Without a dot product, two products are summed in 16 bits.
        weight_limit_(cpu_features().dot_product || cpu_features().neon ? 127 : 63),
        keys_(key_panels_ * width / 4),
        values_(keys_.size()),
        key_constants_(key_panels_),
        value_constants_(width / kPanel),
        queries_(width * kQueries / kLine),
        scores_(key_panels_ * kQueries),
        weights_(scores_.size() / 4),
        sums_(width * kQueries / kPanel),
        dither_(key_panels_ * kPanel) {
    const auto list_words = [](std::ptrdiff_t count, std::vector<std::int32_t>& offsets) {
      for (int i = 0; i < count; i += 4)
        offsets.push_back(static_cast<std::int32_t>(i / kPanel * kQueries * kPanel + i % kPanel));
    };
    list_words(width, query_words_);
    list_words(key_panels_ * kPanel, weight_words_);
    // Many keys have a weight under half a level, and together they matter. Dithered, they are
    // right on average.
    for (std::size_t i = 0; i < dither_.size(); ++i) {
      const double fraction = std::fmod((static_cast<double>(i) + 0.5) * std::numbers::phi, 1.0);
      dither_[i] = kLowestLevel + 0.98F * static_cast<float>(fraction - 0.5);
    }
  }

  template <typename Value>
  void run(Rows<Value> queries, Rows<Value> keys, Rows<Value> values, Rows<Value> out) {
    const Ranges query_ranges = find_ranges(queries);
    const Ranges value_ranges = find_ranges(values);
    pack_keys(keys, query_ranges);
    pack_values(values, value_ranges);
    for (std::ptrdiff_t top = 0; top < cells_; top += kQueries) {
      pack_queries(queries, query_ranges, top);
      multiply(queries_, query_words_, keys_, key_constants_, scores_);
      std::array<float, kQueries> totals{};
      for (std::ptrdiff_t first = 0; first < kQueries; first += 4)
        exponentiate(first, &totals.at(first));
      multiply(weights_, weight_words_, values_, value_constants_, sums_);
      for (std::ptrdiff_t i = 0; i < std::min(kQueries, cells_ - top); ++i) {
        for (std::ptrdiff_t c = 0; c < width_; c += kLanes) {
          const Vector sum = read(floats(sums_, c / kPanel, i) + c % kPanel);
          write(hn::MulAdd(sum, all(1 / totals.at(i)), read(&value_ranges.middle[c])),
                out.at(top + i, c));
        }
      }
    }
  }

 private:
  using Lines = std::vector<CacheLine>;

  static float* floats(Lines& map, std::ptrdiff_t panel, std::ptrdiff_t query) {
    return reinterpret_cast<float*>(&map[panel * kQueries + query]);
  }
  // `four` are four queries' values for a panel.
  static HWY_INLINE void store_levels(const Vector* four, Lines& map, std::ptrdiff_t panel,
                                      std::ptrdiff_t query) {
    auto* levels = reinterpret_cast<Level*>(&map[(panel * kQueries + query) / 4]);
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < 4 * kVectors; i += 4)
      hn::Store(to_levels(four + i), Levels(), levels + i * kLanes);
  }

  static void multiply(Lines& in, std::span<const std::int32_t> words, const Lines& weights,
                       std::span<const PanelConstants> constants, Lines& out) {
    kernels().multiply(
        {{in.front().bytes.data()},
         words,
         weights.front().bytes.data(),
         static_cast<int>(constants.size()),
         kQueries},
        {constants.data(), Curve::none, {}, {out.front().bytes.data(), kQueries * kLine, true}});
  }

  template <typename Value>
  [[nodiscard]] Ranges find_ranges(Rows<Value> rows) const {
    std::vector<float> least(width_, std::numeric_limits<float>::max());
    std::vector<float> most(width_, std::numeric_limits<float>::lowest());
    for (std::ptrdiff_t cell = 0; cell < cells_; ++cell) {
      for (std::ptrdiff_t c = 0; c < width_; c += kLanes) {
        const Vector value = read(rows.at(cell, c));
        write(hn::Min(value, read(&least[c])), &least[c]);
        write(hn::Max(value, read(&most[c])), &most[c]);
      }
    }
    Ranges ranges;
    for (std::ptrdiff_t c = 0; c < width_; ++c) {
      ranges.middle.push_back((least[c] + most[c]) / 2);
      ranges.radius.push_back(std::max(1e-12F, (most[c] - least[c]) / 2));
    }
    return ranges;
  }

  template <typename Value>
  void pack_queries(Rows<Value> queries, const Ranges& ranges, std::ptrdiff_t top) {
    for (std::ptrdiff_t panel = 0; panel < width_ / kPanel; ++panel) {
      for (std::ptrdiff_t first = 0; first < kQueries; first += 4) {
        Vector four[4 * kVectors];  // NOLINT(*-c-arrays)
        FOVEA_UNROLLED
        for (std::ptrdiff_t i = 0; i < 4 * kVectors; ++i) {
          const std::ptrdiff_t c = panel * kPanel + i % kVectors * kLanes;
          const Vector query =
              read(queries.at(std::min(top + first + i / kVectors, cells_ - 1), c));
          four[i] = hn::MulAdd(hn::Sub(query, read(&ranges.middle[c])),
                               hn::Div(all(127), read(&ranges.radius[c])), all(kLowestLevel + 128));
        }
        store_levels(four, queries_, panel, first);
      }
    }
  }

  // The queries' scales are folded into the keys, and their middles into the biases. Moving all
  // keys alike changes no softmax, so they are centred. A score comes out in powers of two.
  template <typename Value>
  void pack_keys(Rows<Value> keys, const Ranges& queries) {
    const float gain = std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(width_));
    const std::vector<float> middle = find_ranges(keys).middle;
    std::vector<float> scaled(width_);
    std::vector<std::int8_t> bytes(width_);
    key_constants_.back().bias.fill(std::numeric_limits<float>::lowest() / 2);  // Past the last.
    for (std::ptrdiff_t cell = 0; cell < cells_; ++cell) {
      Vector largest = all(1e-20F);
      Vector bias = all(0);
      for (std::ptrdiff_t c = 0; c < width_; c += kLanes) {
        const Vector key = hn::Sub(read(keys.at(cell, c)), read(&middle[c]));
        bias = hn::MulAdd(key, read(&queries.middle[c]), bias);
        write(hn::Mul(key, read(&queries.radius[c])), &scaled[c]);
        largest = hn::Max(largest, hn::Abs(read(&scaled[c])));
      }
      const float step = hn::ReduceMax(Floats(), largest) / weight_limit_;
      Sums sum = hn::Zero(Words());
      const hn::Rebind<std::int8_t, Floats> few_bytes;
      for (std::ptrdiff_t c = 0; c < width_; c += kLanes) {
        const Sums rounded = round_to_words(hn::Mul(read(&scaled[c]), all(1 / step)));
        sum = hn::Add(sum, rounded);
        hn::StoreU(hn::DemoteTo(few_bytes, rounded), few_bytes, &bytes[c]);
      }
      for (std::ptrdiff_t word = 0; word < width_ / 4; ++word) {
        std::memcpy(keys_[cell / kPanel * width_ / 4 + word].bytes.data() + cell % kPanel * 4,
                    &bytes[4 * word], 4);
      }
      const float scale = gain * step / 127;
      PanelConstants& constants = key_constants_[cell / kPanel];
      constants.scale.at(cell % kPanel) = scale;
      constants.bias.at(cell % kPanel) =
          gain * hn::ReduceSum(Floats(), bias) -
          scale * (kLowestLevel + 128) * static_cast<float>(hn::ReduceSum(Words(), sum));
    }
  }

  // A word holds a channel of four cells.
  template <typename Value>
  void pack_values(Rows<Value> values, const Ranges& ranges) {
    for (std::ptrdiff_t c = 0; c < width_; c += kLanes) {
      const Vector middle = read(&ranges.middle[c]);
      const Vector factor = hn::Div(all(weight_limit_), read(&ranges.radius[c]));
      Sums sum = hn::Zero(Words());
      for (std::ptrdiff_t first = 0; first < cells_; first += 4) {
        Sums word = hn::Zero(Words());
        for (int i = 0; i < 4 && first + i < cells_; ++i) {
          const Sums rounded =
              round_to_words(hn::Mul(hn::Sub(read(values.at(first + i, c)), middle), factor));
          sum = hn::Add(sum, rounded);
          word = hn::Or(word, hn::ShiftLeftSame(hn::And(rounded, hn::Set(Words(), 255)), 8 * i));
        }
        CacheLine& line = values_[c / kPanel * 4 * key_panels_ + first / 4];
        hn::Store(word, Words(), reinterpret_cast<std::int32_t*>(&line) + c % kPanel);
      }
      PanelConstants& constants = value_constants_[c / kPanel];
      write(hn::Div(all(1), factor), &constants.scale.at(c % kPanel));
      write(hn::Div(hn::Mul(hn::ConvertTo(Floats(), sum), all(-kLowestLevel)), factor),
            &constants.bias.at(c % kPanel));
    }
  }

  // For four queries, from scores to weights whose largest is 254, and the weights' totals.
  void exponentiate(std::ptrdiff_t first, float* totals) {
    constexpr std::ptrdiff_t kCount = 4 * kVectors;
    Vector shifts[kCount];  // NOLINT(*-c-arrays)
    Vector sums[kCount];    // NOLINT(*-c-arrays)
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kCount; ++i)
      sums[i] = read(floats(scores_, 0, first) + i * kLanes);
    for (std::ptrdiff_t panel = 1; panel < key_panels_; ++panel) {
      FOVEA_UNROLLED
      for (std::ptrdiff_t i = 0; i < kCount; ++i)
        sums[i] = hn::Max(sums[i], read(floats(scores_, panel, first) + i * kLanes));
    }
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kCount; i += kVectors) {
      for (std::ptrdiff_t v = 1; v < kVectors; ++v) sums[i] = hn::Max(sums[i], sums[i + v]);
      const Vector shift = hn::Sub(all(std::log2(254.0F)), hn::MaxOfLanes(Floats(), sums[i]));
      for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
        shifts[i + v] = shift;
        sums[i + v] = all(0);
      }
    }
    for (std::ptrdiff_t panel = 0; panel < key_panels_; ++panel) {
      Vector four[kCount];  // NOLINT(*-c-arrays)
      FOVEA_UNROLLED
      for (std::ptrdiff_t i = 0; i < kCount; ++i) {
        const Vector weight =
            power_of_two(hn::Add(read(floats(scores_, panel, first) + i * kLanes), shifts[i]));
        sums[i] = hn::Add(sums[i], weight);
        four[i] = hn::Add(weight, read(&dither_[panel * kPanel + i % kVectors * kLanes]));
      }
      store_levels(four, weights_, panel, first);
    }
    FOVEA_UNROLLED
    for (std::ptrdiff_t i = 0; i < kCount; ++i)
      totals[i / kVectors] += hn::ReduceSum(Floats(), sums[i]);
  }

  std::ptrdiff_t cells_;
  std::ptrdiff_t width_;
  std::ptrdiff_t key_panels_;
  float weight_limit_;
  Lines keys_, values_;
  std::vector<PanelConstants> key_constants_, value_constants_;
  Lines queries_, scores_, weights_, sums_;  // Of kQueries cells.
  std::vector<std::int32_t> query_words_, weight_words_;
  std::vector<float> dither_;
};

template <typename Value>
void attend(std::span<const MapView<Value>> inputs, int heads, MapView<Value> out) {
  const std::ptrdiff_t width = out.channels / heads;
  const int parts = std::min(heads, ThreadLimit::current());
  fork_join_or_throw(parts, [&](int part) HWY_ATTR {
    Int8Head work(static_cast<std::ptrdiff_t>(out.size.area()), width);
    for (int head = part; head < heads; head += parts) {
      const auto own = [&](MapView<Value> map) {
        return Rows<Value>{map.values + head * width, map.channels};
      };
      work.run(own(inputs[0]), own(inputs[1]), own(inputs[2]), own(out));
    }
  });
}

void attend_fp32(std::span<const MapView<float>> inputs, int heads, MapView<float> out) {
  attend(inputs, heads, out);
}
void attend_bf16(std::span<const MapView<std::uint16_t>> inputs, int heads,
                 MapView<std::uint16_t> out) {
  attend(inputs, heads, out);
}

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(attend_fp32);
HWY_EXPORT(attend_bf16);

void cpu::attend_in_int8(std::span<const MapView<float>> inputs, int heads, MapView<float> out) {
  HWY_DYNAMIC_DISPATCH(attend_fp32)(inputs, heads, out);
}

void cpu::attend_in_int8(std::span<const MapView<std::uint16_t>> inputs, int heads,
                         MapView<std::uint16_t> out) {
  HWY_DYNAMIC_DISPATCH(attend_bf16)(inputs, heads, out);
}

}  // namespace fovea
#endif
