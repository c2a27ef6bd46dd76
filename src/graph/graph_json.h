// A graph to and from JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "graph/graph.h"

namespace fovea {

// A graph as model files hold it: see docs/model-files.md.
nlohmann::json graph_to_json(const Graph& graph);
// Throws Error, or nlohmann::json::exception, for anything that is not a sound graph.
Graph graph_from_json(const nlohmann::json& nodes);

// As parse_json(), and throws Error for a number that no int could take.
nlohmann::json parse_model_json(std::string_view text);

}  // namespace fovea
