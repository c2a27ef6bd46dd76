#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "fovea/precision.h"
#include "graph/safetensors.h"
#include "models/input_stage.h"
#include "models/pyramid.h"

namespace fovea {

// How to train a model. docs/training.md describes every key.
struct Recipe {
  struct Augmentation {
    bool flip = true;
    double crop = 1;    // The least share of each side to keep.
    double colour = 0;  // Brightness and saturation change by up to this share.
  };
  // The first pictures of each batch are shown again, degraded, and must give the same density.
  struct Twins {
    int count = 0;
    double weight = 1;  // Of the divergence between the two densities, in the loss.
  };
  struct Data {
    std::string name;
    double repeats = 1;  // How often an epoch shows each picture, on average.
    double blend = 1;    // This set's weight in the output stage that the model is served with.
  };
  struct Stage {
    std::string name;
    int steps = 0;
    int warmup = 0;
    bool decay = false;  // To 0, along half a cosine.
    // By the start of a weight's name. The longest match holds, and a weight with none is frozen.
    std::map<std::string, double> rates;
  };

  std::string text;      // As it was written.
  std::string settings;  // The same for two recipes that differ only in comments and layout.

  std::uint64_t seed = 1;
  int batch = 8;
  Precision precision = Precision::automatic;
  Storage storage = Storage::fp16;
  double weight_decay = 0;
  double clip = 2;  // The longest gradient that is taken as it is.
  int checkpoint_every = 50;

  PyramidOptions network;
  std::string weights;  // The backbone's: a hub name or a path. Empty for random ones.
  std::string sha256;
  InputStage input;
  Augmentation augment;
  Twins twins;
  std::vector<Data> data;
  std::vector<std::string> validation;
  int validate_every = 0;  // 0 for only at the end.
  std::vector<Stage> stages;
};

// Throws Error, with the file and line, for a key that is unknown, missing or out of range.
Recipe read_recipe(const std::filesystem::path& file);

}  // namespace fovea
