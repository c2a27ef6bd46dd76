#include "train/distillation.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "backends/cpu/cpu_backend.h"
#include "base/fail.h"
#include "graph/dataflow.h"
#include "model/loaded_network.h"
#include "model/postprocessor.h"
#include "predict/registry.h"
#include "train/feature_cache.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

Model load_teacher(const std::string& name, const std::string& role, TrainingData& data,
                   const std::string& backbone = {}) {
  Model model = load_model(name, backbone);
  if (!model.gives_densities()) {
    fail(ErrorCode::invalid_argument, name,
         ": gives no densities, so it cannot teach. Give best, or a model like it.");
  }
  data.digests[role] = cache_key(model);
  data.inherited.add(model.provenance.pictures);
  return model;
}

struct Teacher {
  LoadedNetwork network;
  InputStage input;
  Postprocessor postprocessor;
  bool has_heads;
  TensorCache* cache;
  fs::path folder;  // In the cache.
};

// The teacher, on one picture.
class Labeller {
 public:
  Labeller(std::shared_ptr<const Teacher> teacher, const Example& example)
      : teacher_(std::move(teacher)), size_(example.size), picture_(example.picture) {}

  SoftLabel label() {
    std::call_once(has_key_, [this] { key_ = cache_key(teachers_input()); });
    Tensor logits = teacher_->cache->get(teacher_->folder / key_, Storage::fp16, [this] {
      Tensor made = teacher_->network.logits(teachers_input(), 1);
      made.shape.push_back(1);
      return made;
    });
    logits.shape.pop_back();
    auto [density, margin, heads] = teacher_->postprocessor.run(logits, size_);
    if (!teacher_->has_heads) return {std::move(density)};
    return {std::move(density), std::move(heads)};
  }

 private:
  [[nodiscard]] Rgb teachers_input() const { return picture_(teacher_->input.size_for(size_)); }

  std::shared_ptr<const Teacher> teacher_;
  Size size_;
  std::function<Rgb(Size)> picture_;
  std::once_flag has_key_;
  std::string key_;
};

}  // namespace

void attach_teacher(const Recipe& recipe, const std::string& backbone, TrainingData& data,
                    TensorCache& cache) {
  if (!recipe.teacher) return;
  const Model model = load_teacher(recipe.teacher->model, "the teacher", data,
                                   recipe.teacher->model == recipe.start ? backbone : "");
  data.teachers_input = model.input;
  if (recipe.teacher->online) {
    data.online_teacher = model;
    return;
  }
  OutputStage output = model.output;
  output.refine = 2;
  if (!recipe.learns_density()) {
    data.centre_bias = std::exchange(output.centre_bias, Map({1, 1}));
    for (float& value : data.centre_bias.values)
      value *= static_cast<float>(recipe.teacher->centre_bias);
  }
  const auto teacher = std::make_shared<const Teacher>(
      LoadedNetwork(model, cpu_backend()), model.input, Postprocessor(output, cpu_backend()),
      output.has_heads, &cache, data.digests.at("the teacher"));
  data.attach_teacher = [teacher](Example& example) {
    example.teacher =
        std::bind_front(&Labeller::label, std::make_shared<Labeller>(teacher, example));
  };
  for (std::size_t set = 0; set < data.train.size(); ++set) {
    if (recipe.data[set].distilled)
      std::ranges::for_each(data.train[set].examples, data.attach_teacher);
  }
}

HintSource load_hints(const Recipe::Hints& hints, TrainingData& data) {
  const Model model = load_teacher(hints.model, "the model of the hints", data);
  HintSource source;
  std::vector<LoadedNetwork> parts;
  for (const auto& [student_layer, teacher_layer] : hints.layers) {
    try {
      const NodeId map = find_layer_output(model.graph, teacher_layer);
      source.channels.push_back(model.graph.channels(map));
      parts.emplace_back(truncate_model(model, map), cpu_backend());
    } catch (const Error& error) {
      fail(error.code(), hints.model, ": ", error.what(), ". Correct the recipe's [hints].");
    }
  }
  source.features = [parts, input = model.input](const Rgb& picture) {
    const Rgb scaled = resize(picture, input.size_for(picture.size));
    std::vector<Tensor> features;
    for (const LoadedNetwork& part : parts) {
      Tensor& map = features.emplace_back(part.run(scaled, 1));
      map.shape.insert(map.shape.begin(), 1);
    }
    return features;
  };
  return source;
}

}  // namespace fovea
