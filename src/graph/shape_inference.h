// Works out the shape of a node's result, and checks that the node fits its inputs. A graph may
// come from any file, so backends rely on these checks.
#pragma once

#include <cstddef>
#include <span>

#include "graph/graph.h"

namespace fovea {

// `before` is of the nodes that come before it. These throw Error.
int infer_channels(const Node& node, std::span<const Node> before);
Size infer_size(const Node& node, std::span<const Size> before, Size graph_input);

// Throws Error, which says that node `id` is `otherwise`, unless the condition holds.
void require_of_node(std::size_t id, bool holds, const char* otherwise);

}  // namespace fovea
