#include "backends/cpu/layers.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

namespace fovea::cpu {
namespace {

// A thread's memory for one purpose. It stays in the cache from one layer to the next.
class Scratch {
 public:
  std::byte* reserve(std::ptrdiff_t bytes) {
    const std::size_t lines = bytes / sizeof(CacheLine) + 1 + kOverreadPixels;
    if (lines_.size() < lines) lines_.resize(lines);
    return lines_.front().bytes.data();
  }

 private:
  std::vector<CacheLine> lines_;
};

Epilogue epilogue_of(const Pass& pass, const PackedLayer& layer, int panel, int row, Panels out) {
  const std::ptrdiff_t pixel = std::ptrdiff_t{row} * pass.sizes[layer.output].width;
  return {pass.at<PanelConstants>(layer.constants) + panel, layer.curve,
          layer.other >= 0 ? pass.stored[layer.other].from(panel, pixel) : Panels(), out};
}

Panels stored_part(const Pass& pass, int map, Part part) {
  return pass.stored[map].from(part.panels.first,
                               std::ptrdiff_t{part.rows.first} * pass.sizes[map].width);
}

// A conv that is not depthwise. For a window over 1x1, each row's inputs are gathered first.
class DenseConv {
 public:
  // `in` is its input, if that is not stored.
  DenseConv(const Pass& pass, const PackedLayer& layer, Panels in = {})
      : pass_(pass),
        layer_(layer),
        map_(pass.maps[layer.input]),
        size_(pass.sizes[layer.input]),
        width_(pass.sizes[layer.output].width),
        in_(in.data != nullptr ? in : pass.stored[layer.input]) {
    if (reads_picture()) {
      list_picture_offsets();
    } else {
      list_map_offsets();
    }
  }

  void run(Part part, Panels out) const {
    if (layer_.kernel == 1 && !reads_picture()) {
      multiply(in_.from(0, std::ptrdiff_t{part.rows.first} * width_), part.panels,
               part.rows.count() * width_,
               epilogue_of(pass_, layer_, part.panels.first, part.rows.first, out));
      return;
    }
    for (int y = part.rows.first; y < part.rows.end; ++y, out = out.from(0, width_)) {
      multiply(reads_picture() ? gather_picture(y) : gather_map(y), part.panels, width_,
               epilogue_of(pass_, layer_, part.panels.first, y, out));
    }
  }

  void multiply(Panels in, Range panels, int pixels, const Epilogue& epilogue) const {
    const std::byte* weights =
        pass_.block + layer_.weights + panels.first * offsets_.size() * sizeof(CacheLine);
    kernels().multiply({in, offsets_, weights, panels.count(), pixels}, epilogue);
  }

 private:
  [[nodiscard]] bool reads_picture() const { return layer_.input == 0; }
  // Of one row of a window on the picture: its words, and the panels' worth of bytes that hold it.
  [[nodiscard]] int picture_words() const { return (3 * layer_.kernel + 3) / 4; }
  [[nodiscard]] int picture_pieces() const { return (picture_words() + 3) / 4; }
  // A gathered row holds every stride'th column from 0, then those from 1, and so on. The inputs of
  // neighbouring outputs are then neighbours too.
  [[nodiscard]] int phase_width() const { return width_ + (layer_.kernel - 1) / layer_.stride; }
  [[nodiscard]] std::ptrdiff_t padded_row_bytes() const {
    return map_.pixel_bytes() * phase_width() * layer_.stride;
  }

  void list_picture_offsets() {
    for (int y = 0; y < layer_.kernel; ++y) {
      for (int word = 0; word < picture_words(); ++word)
        offsets_.push_back((y * picture_pieces() + word / 4) * width_ * kPanel + word % 4 * 4);
    }
  }

  void list_map_offsets() {
    const int side = layer_.kernel;
    const std::ptrdiff_t stride = side == 1 ? in_.stride : side * padded_row_bytes();
    offsets_.reserve(std::size_t{1} * side * side * map_.words());
    for (int tap = 0; tap < side * side; ++tap) {
      const int column = tap % side % layer_.stride * phase_width() + tap % side / layer_.stride;
      std::ptrdiff_t panel = tap / side * padded_row_bytes() + column * map_.pixel_bytes();
      for (int left = 4 * map_.words(); left > 0; panel += stride) {
        for (int byte = 0; byte < map_.pixel_bytes() && left > 0; byte += 4, left -= 4)
          offsets_.push_back(static_cast<std::int32_t>(panel + byte));
      }
    }
  }

  // For each row of the window and each output, the 16 bytes from the window's left edge.
  [[nodiscard]] Panels gather_picture(int y) const {
    const std::ptrdiff_t reach = layer_.kernel / 2;
    const std::ptrdiff_t piece_bytes = std::ptrdiff_t{width_} * kPanel;
    const std::ptrdiff_t bytes = piece_bytes * layer_.kernel * picture_pieces();
    std::byte* const gathered = gathered_.reserve(bytes + 3 * (size_.width + 2 * reach));
    auto* const row = reinterpret_cast<Level*>(gathered + bytes);
    const auto pad = [&](std::ptrdiff_t first, std::ptrdiff_t count) {
      for (std::ptrdiff_t x = first; x < first + count; ++x)
        std::copy_n(pass_.at<Level>(layer_.padding), 3, row + 3 * x);
    };
    pad(0, reach);
    pad(reach + size_.width, reach);
    std::byte* out = gathered;
    for (int k = 0; k < layer_.kernel; ++k) {
      if (const int v = y * layer_.stride + k - layer_.kernel / 2; v < 0 || v >= size_.height) {
        pad(reach, size_.width);
      } else {
        to_levels(pass_.picture->row(v), row + 3 * reach);
      }
      const std::ptrdiff_t step = std::ptrdiff_t{3} * layer_.stride;
      for (std::ptrdiff_t piece = 0; piece < picture_pieces(); ++piece) {
        const Level* window = row + piece * kPanel;
#pragma GCC unroll 4
        for (const std::byte* end = out + piece_bytes; out < end; out += kPanel, window += step)
          std::memcpy(out, window, kPanel);
      }
    }
    return {gathered};
  }

  static void to_levels(std::span<const std::uint8_t> bytes, Level* out) {
    constexpr int kLowest = std::numeric_limits<Level>::min();
    std::ranges::transform(bytes, out, [](int byte) { return static_cast<Level>(byte + kLowest); });
  }

  // For each panel, the window's rows with their padding.
  [[nodiscard]] Panels gather_map(int y) const {
    std::byte* const gathered =
        gathered_.reserve(padded_row_bytes() * layer_.kernel * map_.panels());
    std::byte* out = gathered;
    const int top = y * layer_.stride - layer_.kernel / 2;
    for (int panel = 0; panel < map_.panels(); ++panel) {
      for (int v = top; v < top + layer_.kernel; ++v, out += padded_row_bytes()) {
        if (in_.is_float) {
          gather_row<4 * kPanel>(panel, v, out);
        } else {
          gather_row<kPanel>(panel, v, out);
        }
      }
    }
    return {gathered, 0, in_.is_float};
  }

  template <std::ptrdiff_t PixelBytes>
  void gather_row(int panel, int v, std::byte* out) const {
    const std::byte* const padding = pass_.block + layer_.padding + panel * PixelBytes;
    const bool is_inside = v >= 0 && v < size_.height;
    const std::byte* const row = in_.from(panel, is_inside ? v * size_.width : 0).data;
    const int step = layer_.stride;
    for (int phase = 0; phase < step; ++phase) {
      int x = phase - layer_.kernel / 2;
      const int end = x + step * phase_width();
      const int inside = is_inside ? std::min(end, size_.width) : 0;
      for (; x < 0; x += step, out += PixelBytes) std::memcpy(out, padding, PixelBytes);
#pragma GCC unroll 4
      for (; x < inside; x += step, out += PixelBytes)
        std::memcpy(out, row + x * PixelBytes, PixelBytes);
      for (; x < end; x += step, out += PixelBytes) std::memcpy(out, padding, PixelBytes);
    }
  }

  static inline thread_local Scratch gathered_;
  const Pass& pass_;
  const PackedLayer& layer_;
  PackedMap map_;
  Size size_;  // Of the input.
  int width_;  // Of the output.
  Panels in_;
  std::vector<std::int32_t> offsets_;
};

// A depthwise conv, on rows of floats that may lie anywhere.
class DepthwiseConv {
 public:
  DepthwiseConv(const Pass& pass, const PackedLayer& layer)
      : pass_(pass), layer_(layer), size_(pass.sizes[layer.input]), rows_(size_.height) {}

  // These rows of the input lie together at `in`.
  void place(Range rows, Panels in) {
    stride_ = in.stride;
    for (int y = rows.first; y < rows.end; ++y, in = in.from(0, size_.width))
      rows_[y] = reinterpret_cast<float*>(in.data);
  }
  [[nodiscard]] Panels input_row(int y) const {
    return {reinterpret_cast<std::byte*>(rows_[y]), stride_, true};
  }

  void run(Part part, Panels out) const {
    const std::ptrdiff_t taps = std::ptrdiff_t{layer_.kernel} * layer_.kernel;
    kernels().depthwise({rows_.data(),
                         stride_ / 4,
                         size_,
                         pass_.at<float>(layer_.weights) + part.panels.first * taps * kPanel,
                         layer_.kernel,
                         layer_.stride,
                         part.panels.count(),
                         part.rows.first,
                         {pass_.sizes[layer_.output].width, part.rows.count()}},
                        epilogue_of(pass_, layer_, part.panels.first, part.rows.first, out));
  }

 private:
  const Pass& pass_;
  const PackedLayer& layer_;
  Size size_;
  std::vector<float*> rows_;
  std::ptrdiff_t stride_ = 0;
};

// An inverted residual (Sandler et al. 2018), as far as it is fused. The expanded map exists only
// as a ring of a few bands of rows, for a few panels, which stays in the cache.
class FusedBlock {
 public:
  FusedBlock(const Pass& pass, std::span<const PackedLayer> layers)
      : pass_(pass), layers_(layers), expand_(pass, layers[0]), depthwise_(pass, layers[1]) {
    if (layers.size() < 3) return;
    const PackedMap between = pass.maps[layers[2].input];
    const std::ptrdiff_t row = pass.sizes[layers[2].input].width * between.pixel_bytes();
    between_ = {between_scratch_.reserve(row * between.panels()), row, between.is_float != 0};
    project_.emplace(pass, layers[2], between_);
  }

  void run(Part part) {
    if (project_) part.panels = {0, pass_.maps[layers_[1].output].panels()};
    for (int first = part.panels.first; first < part.panels.end; first += kPanelsAtOnce)
      run_panels({{first, std::min(first + kPanelsAtOnce, part.panels.end)}, part.rows});
  }

 private:
  void run_panels(Part part) {
    constexpr int kBandPixels = 108;
    const PackedLayer& layer = layers_[1];
    const Size size = pass_.sizes[layer.input];
    const int reach = layer.kernel / 2;
    const int band = std::max(1, kBandPixels / size.width);
    const int bands = (layer.kernel - 2) / band + 2;
    const std::ptrdiff_t band_pixels = std::ptrdiff_t{band} * size.width;
    const std::ptrdiff_t stride = (bands * band_pixels + 1) * std::ssize(CacheLine().bytes);
    const Panels ring{ring_.reserve(stride * kPanelsAtOnce), stride, true};

    const int end = std::min(size.height, (part.rows.end - 1) * layer.stride + reach + 1);
    int done = part.rows.first;
    for (int y = std::max(0, done * layer.stride - reach), i = 0; y < end; y += band, ++i) {
      const Range rows{y, std::min(end, y + band)};
      const Panels place = ring.from(0, i % bands * band_pixels);
      expand_.run({part.panels, rows}, place);
      depthwise_.place(rows, place);
      const int ready =
          rows.end == end ? part.rows.end : (rows.end - reach + layer.stride - 1) / layer.stride;
      if (ready <= done) continue;
      finish({part.panels, {done, ready}});
      done = ready;
    }
  }

  void finish(Part part) {
    if (!project_) {
      depthwise_.run(part, stored_part(pass_, layers_[1].output, part));
      return;
    }
    const PackedLayer& layer = layers_[2];
    const Range panels{0, pass_.maps[layer.output].panels()};
    for (int y = part.rows.first; y < part.rows.end; ++y) {
      depthwise_.run({part.panels, {y, y + 1}}, between_);
      Epilogue epilogue =
          epilogue_of(pass_, layer, 0, y, stored_part(pass_, layer.output, {panels, {y, y + 1}}));
      if (layer.other == layers_[0].output) epilogue.residual = depthwise_.input_row(y);
      project_->multiply(between_, panels, pass_.sizes[layer.output].width, epilogue);
    }
  }

  static inline thread_local Scratch ring_;
  static inline thread_local Scratch between_scratch_;
  const Pass& pass_;
  std::span<const PackedLayer> layers_;
  DenseConv expand_;
  DepthwiseConv depthwise_;
  Panels between_;  // A row of the depthwise conv's output.
  std::optional<DenseConv> project_;
};

void run_panel(const Pass& pass, const PackedLayer& layer, int panel, Range rows) {
  const Size in = pass.sizes[layer.input];
  const Size out = pass.sizes[layer.output];
  const auto row = [&]<typename T>(T /*of_each_value*/, int map, int y) {
    return reinterpret_cast<T*>(stored_part(pass, map, {{panel}, {y}}).data);
  };
  if (layer.kind == PackedLayer::Kind::pool) {
    kernels().pool(row(Level(), layer.input, 0), static_cast<int>(in.area()),
                   pass.at<PanelConstants>(layer.constants)[panel], row(Level(), layer.output, 0));
  } else if (layer.kind == PackedLayer::Kind::gate) {
    kernels().gate(row(Level(), layer.input, rows.first), rows.count() * in.width,
                   pass.at<PanelConstants>(layer.constants)[panel], row(float(), layer.other, 0),
                   row(Level(), layer.output, rows.first));
  } else if (layer.kind == PackedLayer::Kind::dequantise) {
    kernels().dequantise(
        row(Level(), layer.input, rows.first), pass.at<PanelConstants>(layer.constants)[panel],
        {row(float(), layer.output, rows.first), std::size_t{kPanel} * rows.count() * in.width});
  } else {
    for (int y = rows.first; y < rows.end; ++y) {
      const double place = std::max(0.0, (y + 0.5) * in.height / out.height - 0.5);
      const auto above = static_cast<int>(place);
      kernels().interpolate(row(float(), layer.input, above),
                            row(float(), layer.input, std::min(above + 1, in.height - 1)),
                            static_cast<float>(place - above), in.width,
                            {row(float(), layer.output, y), std::size_t{kPanel} * out.width});
    }
  }
}

}  // namespace

void run_layers(const Pass& pass, std::span<const PackedLayer> layers, Part part) {
  const PackedLayer& layer = layers.front();
  if (layers.size() > 1) {
    FusedBlock(pass, layers).run(part);
  } else if (layer.kind == PackedLayer::Kind::conv) {
    DenseConv(pass, layer).run(part, stored_part(pass, layer.output, part));
  } else if (layer.kind == PackedLayer::Kind::depthwise) {
    DepthwiseConv conv(pass, layer);
    conv.place({0, pass.sizes[layer.input].height},
               pass.stored[layer.input].from(part.panels.first, 0));
    conv.run(part, stored_part(pass, layer.output, part));
  } else {
    for (int panel = part.panels.first; panel < part.panels.end; ++panel)
      run_panel(pass, layer, panel, part.rows);
  }
}

}  // namespace fovea::cpu
