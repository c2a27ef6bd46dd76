#include "fovea/predictor.h"

#include <vector>

#include "core/parallel.h"
#include "graph/onednn_interpreter.h"
#include "models/registry.h"

namespace fovea {

struct Predictor::Impl {
  Impl(const Model& model, Precision precision)
      : input(model.input), network(model.graph, model.weights, precision), output(model.output) {}

  InputStage input;
  OneDnnInterpreter network;
  OutputStage output;
};

Predictor::Predictor(const std::string& model, const PredictorOptions& options)
    : impl_(std::make_shared<Impl>(load_model(model), options.precision)) {}

Prediction Predictor::predict(const Image& image, const PredictOptions& options) const {
  const int threads = resolve_threads(options.threads);
  const Rgb picture = image.rgb(input_size(image.size()));
  std::vector<float> input(picture.values.size());
  impl_->input.normalise(picture, input);

  const Map logits = to_map(impl_->network.run(input, picture.size, threads));
  return {impl_->output.density(logits), image.size()};
}

Size Predictor::input_size(Size picture) const { return impl_->input.size_for(picture); }

Precision Predictor::precision() const { return impl_->network.precision(); }

}  // namespace fovea
