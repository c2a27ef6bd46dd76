// What an architecture builds: a graph, its input and output stages, and how it is trained.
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

struct Network {
  // How the layers outside the backbone are initialised. An untrained backbone follows He et al.
  // 2015.
  struct Initialisation {
    std::optional<double> deviation = {};  // Of a normal distribution. Nothing for He's.
    float bias = 0;
    bool bilinear_upsampling = false;  // For one of a single channel.
  };

  Graph graph;
  InputStage input = {.fixed = kVgg16Input};
  bool resizable = true;  // Whether a recipe may choose another input size.
  // For an input of patches: the same weights, from the mosaic of one location to its logit.
  std::optional<Graph> patch_graph = {};
  OutputStage output = {};            // Its kind also chooses the loss.
  std::vector<NodeId> branches = {};  // Predictions on the way, each with a loss of its own.
  // If there are any, the maps that a frozen backbone hands to all that learns.
  std::vector<NodeId> features = {};
  std::optional<Initialisation> initialisation = {};  // Nothing for initial_weights().
  bool batch_statistics = false;                      // Whether a batch norm that learns uses them.
  Weights presets = {};                               // Starting values that are not random.
};

// Each architecture reads only its own.
struct NetworkOptions {
  int width = 64;        // Of our own decoders, in channels.
  float dropout = 0;     // Of the channels that those read from their backbone, in training.
  bool context = false;  // Whether they have a context_block().
  int biases = 0;        // How many centre biases they mix.
  bool heads = false;    // Whether they find heads.
  std::vector<int> blocks = {5, 7, 9, 11};  // Those of DINOv2 to read, counted from 0.
  std::vector<double> scales = {};  // Fractions of the input's sides at which DINOv2 runs as well.
  std::vector<int> branches = {1, 2, 3, 4, 5};  // The blocks of vgg16-fusion that get a decoder.
};

Weights initialise_weights(const Network& network, std::uint64_t seed);

}  // namespace fovea
