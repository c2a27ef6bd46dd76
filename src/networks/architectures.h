// The one registry of architectures. To add one, write its file and give it a row in
// architectures.cc: recipes, `fovea models` and the tests then know it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "networks/network.h"

namespace fovea {

struct Architecture {
  std::string_view name;  // For one of our own networks, that of its backbone.
  Network (*build)(const NetworkOptions&);
  std::string_view paper = {};  // Empty for our own networks, which all give densities.

  [[nodiscard]] bool is_published() const { return !paper.empty(); }
};

std::span<const Architecture> architectures();
// Throws Error, with the cause alone, for an unknown name.
const Architecture& find_architecture(std::string_view name);

inline Network build_network(std::string_view name, const NetworkOptions& options = {}) {
  return find_architecture(name).build(options);
}

// Both are in alphabetical order.
std::vector<std::string> published_network_names();
std::vector<std::string> backbone_names();

}  // namespace fovea
