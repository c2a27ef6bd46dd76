#include "train/core/start.h"

#include <algorithm>

#include "base/fail.h"
#include "graph/dataflow.h"
#include "io/files.h"
#include "train/core/hint_loss.h"
#include "train/core/output_head.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// Counts and sums, which change with nearly any change to the fixations.
std::string fingerprint(const TrainingData& data) {
  std::string text;
  for (const std::vector<GazeSet>* sets : {&data.train, &data.validation}) {
    for (const GazeSet& set : *sets) {
      std::int64_t total = 0;
      for (const Example& example : set.examples) {
        total += example.size.width + example.size.height;
        for (const Point p : example.fixations) total += static_cast<std::int64_t>(p.x + 3 * p.y);
      }
      text += message(set.name, ' ', set.examples.size(), ' ', total, '\n');
    }
  }
  return text;
}

// What `saved` was made with that this run is not, or nothing.
std::string find_difference(const Checkpoint& saved, const Recipe& recipe,
                            const TrainingData& data) {
  if (saved.settings != recipe.settings) return "another recipe or number of processes";
  std::vector<std::string> changed;
  for (const auto& [what, digest] : saved.digests) {
    if (!data.digests.contains(what) || data.digests.at(what) != digest) changed.push_back(what);
  }
  if (!changed.empty()) return message("other data (", comma_separated(changed), ')');
  return saved.data == fingerprint(data) ? "" : "other data";
}

// Takes every tensor of `start` that has the name and shape of one in `weights`.
void copy_shared_tensors(const Recipe& recipe, const Weights& start, Weights& weights) {
  const std::optional<Pretrained> backbone = named_backbone(recipe);
  for (const auto& [name, tensor] : start) {
    const auto found = weights.find(name);
    if (found == weights.end() || found->second.shape != tensor.shape) continue;
    if (backbone && backbone->supplies(name) && found->second != tensor) {
      fail(ErrorCode::invalid_argument, recipe.start, ": its ", name, " is not that of ",
           recipe.weights, ". Start from a model whose backbone learned only through [ranks].");
    }
    found->second = tensor;
  }
}

Checkpoint initialise_run(const Recipe& recipe, const TrainingData& data,
                          const TrainingOptions& options) {
  const Network network = recipe.network();
  const Graph& graph = network.graph;
  Checkpoint fresh;
  fresh.settings = recipe.settings;
  fresh.data = fingerprint(data);
  fresh.state = initialise_weights(network, recipe.seed);
  if (options.pretrain) fresh.normalisation = options.pretrain(graph, fresh.state);

  Random random(recipe.seed, 1);
  for (const auto& [name, ranks] : recipe.ranks) {
    const bool is_pretrained = options.pretrain && name.starts_with(kBackbonePrefix);
    factorise(graph, *std::ranges::find(graph.nodes(), name, &Node::name), ranks, is_pretrained,
              random, fresh.state);
  }
  copy_shared_tensors(recipe, options.start, fresh.state);
  if (recipe.learns_density() && !recipe.start.empty()) {
    const Weights output = output_weights_like(recipe.output_stages(), options.start_output);
    Weights own = initial_output_weights(recipe.output_stages(), recipe.network_options.biases);
    copy_shared_tensors(recipe, output, own);
    fresh.state.merge(own);
  }
  if (!recipe.hints) return fresh;
  for (std::size_t i = 0; const auto& [student, teacher] : recipe.hints->layers) {
    const int channels = graph.channels(find_layer_output(graph, student));
    fresh.state.merge(initial_regressor(i, channels, options.hints.channels.at(i)));
    ++i;
  }
  return fresh;
}

Checkpoint load_or_initialise(const Recipe& recipe, const TrainingData& data,
                              const TrainingOptions& options) {
  const fs::path file = checkpoint_path(options);
  if (!fs::exists(file)) return initialise_run(recipe, data, options);
  Checkpoint saved = decode_checkpoint(read_file(file), file);
  if (!options.resume) {
    if (saved.ended) return initialise_run(recipe, data, options);
    fail(ErrorCode::invalid_argument, file, ": it holds a run that was stopped at step ",
         saved.log.size(), ". Add ", option("resume"),
         " to finish it, or delete it to train from the start.");
  }
  if (const std::string other = find_difference(saved, recipe, data); !other.empty()) {
    fail(ErrorCode::invalid_argument, file, ": it was made with ", other,
         ". Resume with the same, or delete it to train from the start.");
  }
  saved.ended = false;
  return saved;
}

}  // namespace

fs::path checkpoint_path(const TrainingOptions& options) {
  return fs::path(options.model) += ".checkpoint";
}

Checkpoint starting_point(const Recipe& recipe, const TrainingData& data,
                          const TrainingOptions& options) {
  const ProcessGroup& group = options.group;
  Checkpoint start;
  if (group.is_root()) {
    start = load_or_initialise(recipe, data, options);
    start.digests = data.digests;
  }
  if (group.size == 1) return start;
  std::string bytes = group.is_root() ? encode_checkpoint(start) : "";
  group.broadcast(bytes);
  start = decode_checkpoint(bytes, options.model);
  if (const std::string other = find_difference(start, recipe, data); !other.empty()) {
    fail(ErrorCode::invalid_argument, "process ", group.rank, " has ", other,
         " than process 0. Give every machine the same files.");
  }
  return start;
}

std::optional<Pretrained> named_backbone(const Recipe& recipe) {
  const bool is_pinned =
      is_hub_name(recipe.weights) && !fs::exists(recipe.weights) && !recipe.sha256.empty();
  if (!is_pinned || (!recipe.has_frozen_backbone() && recipe.ranks.empty())) return {};
  Pretrained backbone{recipe.weights, recipe.sha256};
  for (const Parameter& parameter : recipe.network().graph.parameters()) {
    const bool learned = recipe.may_learn(parameter) && ever_learns(recipe, parameter.name);
    const bool copied = !recipe.start.empty() && parameter.role != Parameter::Role::kernel;
    if (learned || copied) backbone.tuned.insert(parameter.name);
  }
  return backbone;
}

}  // namespace fovea
