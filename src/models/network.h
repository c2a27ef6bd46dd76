#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "models/output_stage.h"

namespace fovea {

// A graph, and what its paper says of how it learns and how its output is read.
struct Network {
  // How the layers outside the backbone start. An untrained backbone starts as He et al. 2015.
  struct Start {
    std::optional<double> deviation = {};  // Of a normal distribution. Nothing for He's.
    float bias = 0;
  };

  Graph graph;
  OutputStage output = {};            // Its kind also chooses the loss.
  std::vector<NodeId> branches = {};  // Predictions on the way, each with a loss of its own.
  std::optional<Start> start = {};    // Nothing for initial_weights().
  bool batch_statistics = false;      // Whether a batch norm that learns uses them.
};

// The published networks all read this size, whatever the picture's shape.
inline constexpr Size kPublishedInput = {224, 224};

Network vgg16_fusion();
Network segnet();
Network dva();

// By the name that `fovea models` gives it. Throws Error, with the cause alone, for another.
Network published_network(const std::string& name);

Weights starting_weights(const Network& network, std::uint64_t seed);

}  // namespace fovea
