#include "backends/cpu/fused_network.h"

#include <algorithm>
#include <limits>

#include "backends/cpu/arena.h"
#include "backends/cpu/layers.h"
#include "base/fail.h"
#include "base/thread_pool.h"

namespace fovea::cpu {
namespace {

using Layers = std::span<const PackedLayer>;

// Each layer, or each fused block.
std::vector<Layers> group_layers(Layers layers, std::span<const PackedMap> maps) {
  std::vector<Layers> groups;
  while (!layers.empty()) {
    std::size_t count = 1;
    while (maps[layers[count - 1].output].is_stored == 0) ++count;
    groups.push_back(layers.first(count));
    layers = layers.subspan(count);
  }
  return groups;
}

bool reads_other(const PackedLayer& layer) {
  return layer.other >= 0 && layer.kind != PackedLayer::Kind::resize;
}

std::vector<Size> find_sizes(Layers layers, std::size_t maps, Size picture) {
  std::vector<Size> sizes(maps, picture);
  for (const PackedLayer& layer : layers) {
    const auto [width, height] = sizes[layer.input];
    Size& out = sizes[layer.output];
    out = {(width - 1) / layer.stride + 1, (height - 1) / layer.stride + 1};
    if (layer.kind == PackedLayer::Kind::pool) out = {1, 1};
    if (layer.kind == PackedLayer::Kind::resize) out = sizes[layer.other];
    const Size expected = layer.kind == PackedLayer::Kind::gate ? Size{1, 1} : out;
    if (reads_other(layer) && sizes[layer.other] != expected)
      fail(ErrorCode::invalid_argument, "the network's maps do not fit together at ", picture, '.');
  }
  return sizes;
}

// Gives each stored map a place in the workspace, which it has until its last reader has run.
void place_maps(const std::vector<Layers>& groups, Pass& pass, std::vector<CacheLine>& workspace) {
  std::vector<std::vector<int>> ending(groups.size());
  std::vector<bool> is_read_later(pass.maps.size());
  for (std::size_t i = groups.size(); i-- > 0;) {
    for (const PackedLayer& layer : groups[i]) {
      for (const int map : {layer.input, reads_other(layer) ? layer.other : 0}) {
        if (map != 0 && pass.maps[map].is_stored != 0 && !is_read_later[map])
          ending[i].push_back(map);
        is_read_later[map] = true;
      }
    }
  }
  Arena arena;
  std::vector<std::size_t> offsets(pass.maps.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const int map = groups[i].back().output;
    const PackedMap form = pass.maps[map];
    // An odd number of lines, so that the panels of a pixel fall in different sets of the cache.
    const std::size_t lines = (pass.sizes[map].area() * form.pixel_bytes() + 63) / 64 | 1U;
    const std::size_t bytes = lines * sizeof(CacheLine) * form.panels();
    if (bytes > std::numeric_limits<std::int32_t>::max())
      fail(ErrorCode::too_large,
           "a map of the network would take over 2 GB. Give it a smaller input.");
    pass.stored[map] = {nullptr, static_cast<std::ptrdiff_t>(lines * sizeof(CacheLine)),
                        form.is_float != 0};
    offsets[map] = arena.take(bytes);
    for (const int ended : ending[i]) arena.release(offsets[ended]);
  }
  const std::size_t lines = arena.size() / sizeof(CacheLine) + kOverreadPixels;
  if (workspace.size() < lines) workspace = std::vector<CacheLine>(lines);
  for (const Layers group : groups) {
    const int map = group.back().output;
    pass.stored[map].data = workspace.front().bytes.data() + offsets[map];
  }
}

// By rows, so that a thread reads what it wrote. A low map goes by panels, since a fused block
// computes the rows at a border twice.
void run_in_parts(const Pass& pass, Layers group, int threads) {
  constexpr int kFewestRows = 8;
  const int map = group.back().output;
  const int panels = pass.maps[map].panels();
  const int rows = pass.sizes[map].height;
  const int pairs = (panels + kPanelsAtOnce - 1) / kPanelsAtOnce;
  const bool by_rows = group.size() == 3 || rows >= kFewestRows * threads || rows / 2 > pairs * 2;
  const int units = by_rows ? rows : pairs;
  const int parts = std::min(threads, units);
  fork_join_or_throw(parts, [&](int i) {
    const Range own{i * units / parts, (i + 1) * units / parts};
    const Range own_panels{own.first * kPanelsAtOnce, std::min(panels, own.end * kPanelsAtOnce)};
    run_layers(pass, group, by_rows ? Part{{0, panels}, own} : Part{own_panels, {0, rows}});
  });
}

Tensor read_map(const Pass& pass, int map) {
  const Size size = pass.sizes[map];
  const int channels = pass.maps[map].channels;
  Tensor out{{size.height, size.width, channels}, std::vector<float>(size.area() * channels)};
  for (int c = 0; c < channels; ++c) {
    const auto* panel = reinterpret_cast<const float*>(pass.stored[map].from(c / kPanel, 0).data);
    for (std::size_t i = 0; i < size.area(); ++i)
      out.values[i * channels + c] = panel[i * kPanel + c % kPanel];
  }
  return out;
}

}  // namespace

Tensor FusedNetwork::logits(const Rgb& pixels, int threads) const {
  Pass pass{packed_->bytes.data(), {}, &pixels, {}, {}};
  const PackedHeader header = *pass.at<PackedHeader>(0);
  const Layers layers(pass.at<PackedLayer>(header.layers), header.layer_count);
  pass.maps = {pass.at<PackedMap>(header.maps), header.map_count};
  pass.sizes = find_sizes(layers, header.map_count, pixels.size);
  pass.stored.resize(header.map_count);
  const std::vector<Layers> groups = group_layers(layers, pass.maps);

  std::vector<CacheLine> workspace = workspaces_.take();
  place_maps(groups, pass, workspace);
  const ThreadLimit limit(threads);
  for (const Layers group : groups) run_in_parts(pass, group, threads);
  Tensor logits = read_map(pass, header.output);
  workspaces_.give_back(std::move(workspace));
  return logits;
}

}  // namespace fovea::cpu
