#include "fovea/predictor.h"

#include <utility>

#include "backends/cpu/cpu_backend.h"
#include "backends/cpu/fused_network.h"
#include "base/fail.h"
#include "base/parallel.h"
#include "base/thread_pool.h"
#include "inference/loaded_model.h"
#include "predict/bundled.h"
#include "predict/registry.h"

namespace fovea {

struct Predictor::Impl {
  // `network` is null unless `model` has only its stages.
  Impl(const std::string& name, Model model, const PredictorOptions& options,
       const std::shared_ptr<const PixelNetwork>& network = nullptr)
      : is_network(model.method.empty()),
        gives_densities(model.gives_densities()),
        parameters(model.parameter_count()),
        description(describe_retraining(name, model)),
        pictures(std::move(model.provenance.pictures)),
        fingerprint(message(FOVEA_VERSION " ", model.method, model.checksum)),
        loaded(network ? LoadedModel(model, network, cpu_backend())
                       : LoadedModel(std::move(model), cpu_backend(), options.precision)) {
    fingerprint +=
        message(' ', to_string(loaded.precision()), ' ', comma_separated(options.branches));
  }

  bool is_network;
  bool gives_densities;
  std::int64_t parameters;
  std::string description;
  TrainingPictures pictures;
  std::string fingerprint;
  LoadedModel loaded;
};

Predictor::Predictor(const std::string& model, const PredictorOptions& options) {
  const std::string_view packed = bundled_model("default_network");
  if (model == "default" && !packed.empty() && options.branches.empty() &&
      runs_fused(options.precision)) {
    impl_ =
        std::make_shared<const Impl>(model, decode_stages(bundled_model("default_stages")), options,
                                     std::make_shared<cpu::FusedNetwork>(
                                         reinterpret_cast<const cpu::CacheLine*>(packed.data())));
    return;
  }
  Model stored = load_model(model, options.backbone);
  if (!options.branches.empty()) keep_branches(stored, options.branches, model);
  const bool is_classical = !stored.method.empty();
  try {
    impl_ = std::make_shared<const Impl>(model, std::move(stored), options);
  } catch (const Error& error) {
    if (!is_classical) throw;
    fail(error.code(), model, ": ", error.what(), ". Give a file that `fovea fit` wrote.");
  }
}

Prediction Predictor::predict(const Image& image, const PredictOptions& options) const {
  const int threads = resolve_threads(options.threads);
  const ThreadLimit limit(threads);  // For resizing.
  Rgb input = image.rgb(input_size(image.size()));
  Prediction prediction = impl_->loaded.predict(input, image.size(), threads);
  prediction.set_input(std::move(input));
  return prediction;
}

Size Predictor::input_size(Size picture) const { return impl_->loaded.input_size(picture); }

Precision Predictor::precision() const { return impl_->loaded.precision(); }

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
