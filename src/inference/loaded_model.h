// A network or a classical method, ready to predict: pixels in, a Prediction out.
#pragma once

#include <functional>
#include <vector>

#include "backends/backend.h"
#include "fovea/prediction.h"
#include "model/loaded_network.h"
#include "model/postprocessor.h"

namespace fovea {

// Several threads may use it at once.
class LoadedModel {
 public:
  // A classical method ignores `precision`. For its numbers, Error has the cause alone.
  LoadedModel(Model model, const Backend& backend, Precision precision);
  // For a network that is compiled already. `backend` runs the output stage.
  LoadedModel(const Model& stages, std::shared_ptr<const PixelNetwork> network,
              const Backend& backend);

  [[nodiscard]] Size input_size(Size picture) const { return input_size_(picture); }
  // `input` is a picture of the size `picture`, stretched to input_size().
  [[nodiscard]] Prediction predict(Rgb input, Size picture, int threads) const;
  [[nodiscard]] Precision precision() const { return precision_; }

 private:
  void use(const InputStage& input, const LoadedNetwork& network,
           const Postprocessor& postprocessor);

  std::function<Size(Size)> input_size_;
  std::function<Saliency(Rgb, Size picture, int threads)> saliency_;
  Precision precision_ = Precision::fp32;
};

// For a network that ends in a mean of branches: keeps these, counted from 1. Errors call the model
// `name`.
void keep_branches(Model& model, const std::vector<int>& numbers, const std::string& name);

}  // namespace fovea
