// The entry point: loads a model and predicts where people look in an Image.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "fovea/image.h"
#include "fovea/precision.h"
#include "fovea/prediction.h"

namespace FOVEA_API fovea {

struct PredictorOptions {
  Precision precision = Precision::automatic;  // The classical methods always use fp32.
  // For a network that ends in a mean of branches: those to keep, counted from 1. Empty for all.
  std::vector<int> branches = {};
  // For a model that would download its backbone: that model.safetensors, or its folder.
  std::string backbone = {};
};

struct PredictOptions {
  // For this one picture. 0 for every core. With many pictures, it is faster to give each one
  // thread and to predict several at once.
  int threads = 0;
};

// A loaded model. Copies share it, and several threads may predict with it at once.
class Predictor {
 public:
  // `model` is a name from list_models(), or the path of a model file. Throws Error.
  explicit Predictor(const std::string& model = "default", const PredictorOptions& options = {});

  // Throws Error if the picture is damaged. The first picture of each shape takes longer, while
  // kernels are compiled for it.
  [[nodiscard]] Prediction predict(const Image& image, const PredictOptions& options = {}) const;

  // The size at which the model sees a picture of this size.
  [[nodiscard]] Size input_size(Size picture) const;
  // What `automatic` came to on this CPU.
  [[nodiscard]] Precision precision() const;
  [[nodiscard]] bool is_network() const;
  [[nodiscard]] std::int64_t parameter_count() const;  // As ModelInfo counts them.
  // If not, it gives plain saliency maps, which are scaled to sum to 1 but are no probabilities.
  [[nodiscard]] bool gives_densities() const;
  // For a published network: whose training it is, and on what data. Otherwise empty.
  [[nodiscard]] const std::string& description() const;
  // Whether it learned from this picture, at any size and in any format. Throws Error.
  [[nodiscard]] bool has_seen(const Image& image) const;
  // If not, has_seen() misses some or all: model files before version 3 record no pictures.
  [[nodiscard]] bool records_all_pictures() const;
  // The same for two predictors with the same weights, options, precision() and version of fovea.
  [[nodiscard]] const std::string& fingerprint() const;

 private:
  struct [[gnu::visibility("hidden")]] Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace FOVEA_API fovea
