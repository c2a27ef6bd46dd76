#include "fovea/predictor.h"

#include <functional>
#include <utility>
#include <vector>

#include "core/fail.h"
#include "core/parallel.h"
#include "graph/onednn_interpreter.h"
#include "models/registry.h"

namespace fovea {
namespace {

void keep_branches(Graph& graph, const std::vector<int>& numbers, const std::string& name) {
  const Node last = graph.nodes().back();
  if (last.op != Op::mean) {
    fail(ErrorCode::invalid_argument, name, ": is not a mean of branches. Leave out --branches.");
  }
  std::vector<NodeId> kept;
  for (const int number : numbers) {
    if (number < 1 || number > std::ssize(last.inputs)) {
      fail(ErrorCode::invalid_argument, name, ": has no branch ", number, ". Give 1 to ",
           last.inputs.size(), ".");
    }
    kept.push_back(last.inputs[number - 1]);
  }
  graph.mean(kept);
}

}  // namespace

struct Predictor::Impl {
  Impl(const Model& model, Precision asked) {
    const OneDnnInterpreter network(model.graph, model.weights, asked);
    input_size = [input = model.input](Size picture) { return input.size_for(picture); };
    saliency = [network, input = model.input, output = model.output](Rgb scaled, int threads) {
      const Rgb picture = input.arranged(std::move(scaled));
      std::vector<float> values(picture.values.size());
      input.normalise(picture, values);
      return output.read(network.run(values, picture.size, threads));
    };
    precision = network.precision();
    is_network = true;
    gives_densities = model.output.kind == OutputKind::density;
  }

  explicit Impl(const classical::Method& method)
      : input_size(method.input_size), saliency([method](const Rgb& picture, int threads) {
          return Saliency{method.saliency(picture, threads)};
        }) {}

  std::function<Size(Size)> input_size;
  std::function<Saliency(Rgb, int threads)> saliency;
  Precision precision = Precision::fp32;
  bool is_network = false;
  bool gives_densities = false;
};

Predictor::Predictor(const std::string& model, const PredictorOptions& options) {
  Model loaded = load_model(model);
  if (!options.branches.empty()) keep_branches(loaded.graph, options.branches, model);
  if (loaded.method.empty()) {
    impl_ = std::make_shared<Impl>(loaded, options.precision);
    return;
  }
  try {
    impl_ = std::make_shared<Impl>(method_of(loaded));
  } catch (const Error& error) {
    fail(error.code(), model, ": ", error.what(), ". Give a file that `fovea fit` wrote.");
  }
}

Prediction Predictor::predict(const Image& image, const PredictOptions& options) const {
  const int threads = resolve_threads(options.threads);
  auto [map, margin] = impl_->saliency(image.rgb(input_size(image.size())), threads);
  return {std::move(map), image.size(), std::move(margin)};
}

Size Predictor::input_size(Size picture) const { return impl_->input_size(picture); }

Precision Predictor::precision() const { return impl_->precision; }

bool Predictor::is_network() const { return impl_->is_network; }

bool Predictor::gives_densities() const { return impl_->gives_densities; }

}  // namespace fovea
