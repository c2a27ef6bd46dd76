// Pretrained backbones: how a model names one, and how its checkpoint is read.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "graph/graph.h"

namespace fovea {

// A backbone's weights have this, and then the name they have in its published checkpoint.
inline constexpr std::string_view kBackbonePrefix = "backbone.";

// Weights that others published, on the Hugging Face hub.
struct Pretrained {
  std::string name;
  std::string sha256;
  std::set<std::string> tuned = {};  // The tensors that training changed, which the file holds.

  // Whether the tensor comes from the hub, and not from the file.
  [[nodiscard]] bool supplies(const std::string& tensor) const;
};

// Whether it has the form OWNER/MODEL, or OWNER/MODEL@REVISION.
bool is_hub_name(const std::string& name);

// Replaces the backbone's part of `weights` with a checkpoint's, whose classifier is ignored.
// Errors call the checkpoint `name`.
void load_backbone(const Graph& g, std::string_view checkpoint, const std::string& name,
                   Weights& weights);

}  // namespace fovea
