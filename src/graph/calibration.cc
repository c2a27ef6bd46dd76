#include "graph/calibration.h"

#include <algorithm>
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

}  // namespace fovea
