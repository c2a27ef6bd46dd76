// A network as the fused kernels read it: one block of bytes with no pointers, which a build can
// embed. It is the same for every x86 CPU. It is no file format, and may change with any commit.
//
// A feature map is stored in panels of 16 channels, as [panel, pixel, 16], in bytes or floats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace fovea::cpu {

inline constexpr int kPanel = 16;
// How many panels the kernels take at a time, and so how many a fused block keeps in the cache.
inline constexpr int kPanelsAtOnce = 2;

// A quantised value. x86 multiplies signed weights by unsigned bytes, and Arm by signed ones.
#ifdef __aarch64__
using Level = std::int8_t;
#else
using Level = std::uint8_t;
#endif

// An activation. Its constants are folded into the scale and the bias.
enum class Curve : std::int32_t { none, relu, unit_clamp, hard_swish };  // NOLINT(*-enum-size)

// For each channel of a panel: x = sum * scale + bias + residual * residual_scale. A hard swish
// then gives x * clamp(x + knee, 0, 2 * knee) + zero.
struct alignas(64) PanelConstants {
  std::array<float, kPanel> scale, bias, residual_scale, knee, zero;
};

struct PackedMap {
  std::int32_t channels = 0;
  std::int32_t is_float = 1;
  // 0 if a fused block passes it on a few rows at a time.
  std::int32_t is_stored = 1;

  [[nodiscard]] int panels() const { return (channels + kPanel - 1) / kPanel; }
  [[nodiscard]] std::ptrdiff_t pixel_bytes() const { return is_float != 0 ? 4 * kPanel : kPanel; }
  // The kernels read four bytes at a time: one float, or four levels.
  [[nodiscard]] int words() const { return is_float != 0 ? channels : (channels + 3) / 4; }
};

struct PackedLayer {
  // NOLINTNEXTLINE(*-enum-size)
  enum class Kind : std::int32_t { conv, depthwise, pool, gate, resize, dequantise };
  Kind kind = Kind::conv;
  // Maps. Number 0 is the picture.
  std::int32_t input = 0;
  std::int32_t other = -1;  // A residual, a gate's factors, or the map whose size a resize takes.
  std::int32_t output = 0;
  std::int32_t kernel = 1;  // It is odd, and the padding is half of it.
  std::int32_t stride = 1;
  Curve curve = Curve::none;
  // Offsets into the block. A conv's weights are [panel, word, 16], and a depthwise conv's are
  // floats, [panel, tap, 16].
  std::uint32_t weights = 0;
  std::uint32_t constants = 0;
  std::uint32_t padding = 0;  // What stands for 0 in the input: one pixel of each panel.
};

// At the start of the block.
struct PackedHeader {
  std::uint32_t maps, map_count, layers, layer_count;
  std::int32_t output;
};

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};
using PackedNetwork = std::vector<CacheLine>;

}  // namespace fovea::cpu
