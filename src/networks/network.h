#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "model/input_stage.h"
#include "model/output_stage.h"

namespace fovea {

// VGG-16's, which most of the published networks read, whatever the picture's shape.
inline constexpr Size kVgg16Input = {224, 224};

// A graph, and what its paper says of how it learns and how its output is read.
struct Network {
  // How the layers outside the backbone start. An untrained backbone starts as He et al. 2015.
  struct Start {
    std::optional<double> deviation = {};  // Of a normal distribution. Nothing for He's.
    float bias = 0;
    bool bilinear_deconv = false;  // For one of a single channel.
  };

  Graph graph;
  InputStage input = {.fixed = kVgg16Input};
  bool resizable = true;  // Whether a recipe may choose another input size.
  // For an input of patches: the same weights, from the mosaic of one place to its logit.
  std::optional<Graph> patch_graph = {};
  OutputStage output = {};            // Its kind also chooses the loss.
  std::vector<NodeId> branches = {};  // Predictions on the way, each with a loss of its own.
  // If there are any, the maps that a frozen backbone hands to all that learns.
  std::vector<NodeId> features = {};
  std::optional<Start> start = {};  // Nothing for initial_weights().
  bool batch_statistics = false;    // Whether a batch norm that learns uses them.
};

// With a decoder on each of `blocks`, which count from 1.
Network vgg16_fusion(const std::vector<int>& blocks = {1, 2, 3, 4, 5});
Network segnet();
Network dva();
Network shallownet();
Network deepnet();
Network mr_cnn();

std::vector<std::string> published_network_names();
// By the name that `fovea models` gives it. Throws Error, with the cause alone, for another.
Network published_network(const std::string& name);

Weights starting_weights(const Network& network, std::uint64_t seed);

}  // namespace fovea
