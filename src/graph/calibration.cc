#include "graph/calibration.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "graph/dataflow.h"

namespace fovea {

std::vector<NodeId> layer_outputs(const Graph& graph) {
  const Dataflow dataflow(graph);
  std::set<NodeId> maps = {Graph::kInput};
  std::set<NodeId> in_epilogues;
  for (NodeId id = 1; id <= graph.last(); ++id) {
    if (!dataflow.is_live(id) || in_epilogues.contains(id)) continue;
    const std::vector<NodeId> epilogue = dataflow.epilogue(id);
    in_epilogues.insert(epilogue.begin(), epilogue.end());
    maps.insert(epilogue.empty() ? id : epilogue.back());
  }
  return {maps.begin(), maps.end()};
}

std::vector<NodeId> maps_to_calibrate(const Graph& graph) {
  constexpr int kNarrow = 16;
  const Dataflow dataflow(graph);
  std::vector<NodeId> maps = layer_outputs(graph);
  for (NodeId id = 1; id <= graph.last(); ++id) {
    if (!dataflow.is_live(id) || !graph.nodes()[id].is<op::Conv>()) continue;
    const NodeId input = dataflow.sources(id).front();
    if (std::max(graph.channels(id), graph.channels(input)) <= kNarrow) std::erase(maps, input);
  }
  return maps;
}

std::vector<float> widen_ranges(std::vector<float> abs_max) {
  const float floor =
      std::reduce(abs_max.begin(), abs_max.end()) / static_cast<float>(8 * abs_max.size());
  for (float& range : abs_max) range = std::max({range, floor, 1e-12F});
  return abs_max;
}

}  // namespace fovea
