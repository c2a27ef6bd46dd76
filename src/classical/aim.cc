// Bruce & Tsotsos 2006: the self-information of each patch within its own picture, measured on
// independent components.

#include <algorithm>
#include <cmath>

#include "classical/methods.h"
#include "classical/operations.h"
#include "graph/weights.h"

namespace fovea::classical {
namespace {

// How rare each response is among its filter's.
Map self_information(const Map& responses) {
  constexpr int kBins = 1000;
  const Map bins = elementwise([](float v) { return std::round((kBins - 1) * v); },
                               normalise_min_max(responses));
  std::vector<double> table(kBins);
  for (const float bin : bins.values) table[static_cast<std::size_t>(bin)] += 1;
  for (double& entry : table)
    entry = -std::log(entry / static_cast<double>(bins.size.area()) + 1e-6);
  return elementwise([&](float bin) { return table[static_cast<std::size_t>(bin)]; }, bins);
}

Map aim_saliency(const CompiledGraph& filters, const Rgb& input, int threads) {
  Map map(input.size);
  if (std::min(input.size.width, input.size.height) < kAimPatch) return map;
  const auto write_input = [&](std::span<float> values) {
    std::ranges::transform(input.values, values.begin(), [](float level) { return level / 255; });
  };
  const Tensor responses =
      std::move(filters.run(write_input, input.size, threads).at(Graph::kLogits));

  Map sum;
  Map one({static_cast<int>(responses.shape[1]), static_cast<int>(responses.shape[0])});
  for (std::size_t k = 0; k < kAimFilters; ++k) {
    for (std::size_t i = 0; i < one.values.size(); ++i) {
      one.values[i] = responses.values[i * kAimFilters + k];
    }
    add_to(sum, self_information(one));
  }
  // The border, where no whole patch fits, gets the least value.
  sum = normalise_min_max(gaussian_blur(sum, 8, 15));
  for (int y = 0; y < sum.size.height; ++y) {
    std::ranges::copy(sum.row(y), &map.at(kAimPatch / 2, y + kAimPatch / 2));
  }
  return map;
}

}  // namespace

Size aim_input_size(Size picture) { return with_longer_side(picture, 512); }

Method aim(const Weights& learned, const Backend& backend) {
  Graph graph;
  graph.conv("basis", Graph::kInput,
             {.channels = kAimFilters, .kernel = kAimPatch, .padding = 0, .bias = false});
  find_weight(learned, kAimBasis, graph.parameters().front().shape);
  return {aim_input_size,
          [filters = backend.compile(graph, learned, Precision::fp32, {})](
              const Rgb& input, int threads) { return aim_saliency(*filters, input, threads); }};
}

}  // namespace fovea::classical
