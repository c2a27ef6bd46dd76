#include "fovea/predictor.h"

#include <functional>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/parallel.h"
#include "inference/loaded_network.h"
#include "predict/registry.h"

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
  Impl(Model model, Precision asked) : is_network(true), gives_densities(model.gives_densities()) {
    input_size = [input = model.input](Size picture) { return input.size_for(picture); };
    const OutputStage output = model.output;
    const LoadedNetwork network(std::move(model), asked);
    saliency = [network, output](Rgb scaled, int threads) {
      return output.read(network.logits(std::move(scaled), threads));
    };
    precision = network.precision();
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
  std::string fingerprint;
  std::string description;
  TrainingPictures pictures;
  std::int64_t parameters = 0;
};

Predictor::Predictor(const std::string& model, const PredictorOptions& options) {
  Model loaded = load_model(model, options.backbone);
  if (!options.branches.empty()) {
    keep_branches(loaded.graph, options.branches, model);
    loaded.calibration.clear();  // They were of another graph.
  }
  const std::string weights = message(loaded.method, loaded.checksum);
  std::string description = describe_retraining(model, loaded);
  TrainingPictures pictures = std::move(loaded.provenance.pictures);
  const std::int64_t parameters = loaded.parameter_count();
  std::shared_ptr<Impl> impl;
  if (loaded.method.empty()) {
    impl = std::make_shared<Impl>(std::move(loaded), options.precision);
  } else {
    try {
      impl = std::make_shared<Impl>(method_of(loaded));
    } catch (const Error& error) {
      fail(error.code(), model, ": ", error.what(), ". Give a file that `fovea fit` wrote.");
    }
  }
  impl->fingerprint = message(FOVEA_VERSION " ", weights, ' ', to_string(impl->precision), ' ',
                              comma_separated(options.branches));
  impl->description = std::move(description);
  impl->pictures = std::move(pictures);
  impl->parameters = parameters;
  impl_ = std::move(impl);
}

Prediction Predictor::predict(const Image& image, const PredictOptions& options) const {
  const int threads = resolve_threads(options.threads);
  auto [map, margin] = impl_->saliency(image.rgb(input_size(image.size())), threads);
  return {std::move(map), image.size(), std::move(margin)};
}

Size Predictor::input_size(Size picture) const { return impl_->input_size(picture); }

Precision Predictor::precision() const { return impl_->precision; }

const std::string& Predictor::fingerprint() const { return impl_->fingerprint; }

const std::string& Predictor::description() const { return impl_->description; }

bool Predictor::has_seen(const Image& image) const {
  return !impl_->pictures.hashes.empty() &&
         impl_->pictures.contains(perceptual_hash(image.rgb(kHashedSize)));
}

bool Predictor::records_all_pictures() const { return impl_->pictures.complete; }

std::int64_t Predictor::parameter_count() const { return impl_->parameters; }

bool Predictor::is_network() const { return impl_->is_network; }

bool Predictor::gives_densities() const { return impl_->gives_densities; }

}  // namespace fovea
