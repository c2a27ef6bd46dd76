#include "train/recipe_keys.h"

#include <algorithm>
#include <array>

#include "networks/backbone.h"

namespace fovea {
namespace {

constexpr int kMostSteps = 100'000'000;

void read_size(Section& in, Size& size) {
  in.read("width", size.width, 32, 4096);
  in.read("height", size.height, 32, 4096);
}

void read_losses(Section& in, const Recipe& recipe, Recipe::Losses& losses) {
  in.read("paper", losses.paper, 0, 1000);
  in.read("branches", losses.branches, 0, 1000);
  in.read("kl", losses.kl, 0, 1000);
  in.read("nss", losses.nss, 0, 1000);
  in.read("temperature", losses.temperature, 0.1, 10);
  if (recipe.network().output.has_mask()) in.read("iou", losses.iou, 0, 1000);
}

Recipe::Stage read_stage(Section& in, const Recipe& recipe) {
  Recipe::Stage stage;
  in.require({"name", "steps", "rates"});
  in.read("name", stage.name);
  in.read("steps", stage.steps, 1, kMostSteps);
  in.read("warmup", stage.warmup, 0, kMostSteps);
  in.read("decay", stage.decay, {"none", "cosine", "linear"});
  in.read("floor", stage.floor, 0, 1);
  if (recipe.learns_density()) in.read("batch_statistics", stage.batch_statistics);
  if (recipe.hints) in.read("hints", stage.hints, 0, 1000);
  if (recipe.input.fixed) {
    Size size = *recipe.input.fixed;
    read_size(in, size);
    if (size != recipe.input.fixed) stage.input = size;
  }
  if (!recipe.learns_density() && !recipe.input.patches) {
    in.table("loss",
             [&](Section& own) { read_losses(own, recipe, stage.losses.emplace(recipe.losses)); });
  }
  in.table("rates", [&](Section& rates) {
    for (const std::string& key : rates.keys()) rates.read(key, stage.rates[key], 0, 10);
  });
  return stage;
}

void read_decoder(Section& in, Recipe& recipe) {
  NetworkOptions& options = recipe.network_options;
  in.read("width", options.width, 2, 1024);
  in.read("dropout", options.dropout, 0, 0.9);
  in.read("context", options.context);
  in.read("biases", options.biases, 0, 10);
  in.read("heads", options.heads);
  if (!recipe.has_frozen_backbone()) return;
  in.read("blocks", options.blocks, 0, kDinoBlocks - 1);
  in.read("scales", options.scales, 0.5, 0.99);
  std::ranges::sort(options.blocks);
}

// A section refuses the keys that it is not asked for, so each network is asked only for its own.
void read_network(Section& in, Recipe& recipe) {
  const std::string published = in.choose("name", published_network_names());
  if (!in.has("name")) in.require({"backbone"});
  recipe.architecture = in.has("name") ? published : in.choose("backbone", backbone_names());
  in.read("weights", recipe.weights);
  in.read("sha256", recipe.sha256);
  in.read("start", recipe.start);
  const Network network = build_network(recipe.architecture);
  recipe.input = network.input;
  if (recipe.learns_density()) {
    read_decoder(in, recipe);
    return;
  }
  if (network.output.has_mask()) in.read("balance_classes", recipe.balance_classes);
  if (network.patch_graph) in.read("dropout", recipe.dropout);
  if (network.graph.nodes().back().is<op::Mean>())
    in.read("branches", recipe.network_options.branches, 1, 5);
  if (recipe.network_options.branches.empty())
    recipe.network_options.branches = NetworkOptions().branches;
}

void read_normalisation_keys(Section& in, Recipe& recipe) {
  const auto read_channels = [&](const char* key, std::array<float, 3>& values, double least) {
    std::vector<double> given(values.begin(), values.end());
    in.read(key, given, least, 255);
    if (given.size() != values.size()) in.reject(key, "three numbers, for R, G and B");
    std::ranges::copy(given, values.begin());
  };
  read_channels("mean", recipe.input.mean, -255);
  read_channels("deviation", recipe.input.deviation, 0.001);
  recipe.gives_normalisation = in.has("mean") || in.has("deviation");
  if (recipe.gives_normalisation) in.require({"mean", "deviation"});
}

Recipe::Data read_data(Section& in, const Recipe& recipe) {
  Recipe::Data data;
  in.require({"name"});
  in.read("name", data.name);
  in.read("repeats", data.repeats, 0.001, 1000);
  in.read("gaze", data.gaze);
  in.read("flip", data.flip);
  in.read("synthetic", data.synthetic);
  if (recipe.learns_density()) {
    in.read("blend", data.blend, 0, 1000);
    in.read("output", data.output);
    in.read("teacher", data.distilled);
    in.read("cutmix", data.cutmix, 0, 1);
  }
  if (recipe.network_options.heads) in.read("heads", data.heads);
  if (!data.gaze) data.blend = 0;
  return data;
}

void read_teacher(Section& in, Recipe& recipe) {
  Recipe::Teacher& teacher = recipe.teacher.emplace(Recipe::Teacher());
  in.require({"model"});
  in.read("model", teacher.model);
  if (recipe.learns_density()) {
    in.read("weight", teacher.weight, 0.001, 1000);
    in.read("output", teacher.output);
    in.read("online", teacher.online);
    if (!teacher.online) in.read("views", teacher.views, 1, 1000);
    return;
  }
  in.read("fraction", teacher.fraction, 0, 1);
  in.read("crop", teacher.crop, 0.1, 1);
  in.read("centre_bias", teacher.centre_bias, 0, 10);
}

void read_published_tables(Section& top, Recipe& recipe) {
  top.table("ranks", [&](Section& in) {
    for (const std::string& layer : in.keys()) {
      std::vector<int> pair;
      in.read(layer, pair, 1, 1e5);
      if (pair.size() != 2) in.reject(layer, "two ranks, as [inputs, outputs]");
      recipe.ranks[layer] = {pair[0], pair[1]};
    }
  });
  top.table("loss", [&](Section& in) {
    if (recipe.input.patches) {
      in.read("contrastive", recipe.losses.contrastive);
      return;
    }
    read_losses(in, recipe, recipe.losses);
  });
  if (recipe.input.patches) return;
  top.table("hints", [&](Section& in) {
    Recipe::Hints& hints = recipe.hints.emplace(Recipe::Hints());
    in.require({"model", "layers"});
    in.read("model", hints.model);
    in.table("layers", [&](Section& layers) {
      for (const std::string& key : layers.keys()) layers.read(key, hints.layers[key]);
    });
  });
}

void read_density_tables(Section& top, Recipe& recipe) {
  top.table("twins", [&](Section& in) {
    in.read("count", recipe.consistency.count, 0, 4096);
    in.read("weight", recipe.consistency.weight, 0, 1000);
  });
  top.table("output", [&](Section& in) { in.read("sharpness", recipe.sharpness, 0.1, 10); });
  top.table("loss", [&](Section& in) { in.read("heads", recipe.heads_weight, 0, 1000); });
  top.table("layouts", [&](Section& in) {
    Recipe::Data& pages = recipe.data.emplace_back(
        Recipe::Data{.name = "layouts", .blend = 0, .gaze = false, .synthetic = true});
    in.require({"count"});
    in.read("count", pages.layouts, 1, 1e6);
    in.read("repeats", pages.repeats, 0.001, 1000);
  });
}

void read_tables(Section& top, Recipe& recipe) {
  top.table("network", [&](Section& in) { read_network(in, recipe); });
  top.table("input", [&](Section& in) {
    read_normalisation_keys(in, recipe);
    if (std::optional<Size>& fixed = recipe.input.fixed) {
      read_size(in, *fixed);
      return;
    }
    in.read("pixels", recipe.input.pixels, 1024, 4e6);
    in.read("min_side", recipe.input.min_side, 32, 4096);
    in.read("max_side", recipe.input.max_side, 32, 32768);
    in.read("window", recipe.input.window, 0, 4096);
  });
  top.table("augment", [&](Section& in) {
    in.read("flip", recipe.augment.flip);
    in.read("crop", recipe.augment.crop, 0.1, 1);
    in.read("colour", recipe.augment.colour, 0, 1);
    if (recipe.learns_density()) {
      in.read("buckets", recipe.augment.buckets, 0.5, 2);
      return;
    }
    in.read("rotate", recipe.augment.rotate, 0, 180);
    in.read("shift", recipe.augment.shift, 0, 4096);
  });
  top.tables("data", [&](Section& in) { recipe.data.push_back(read_data(in, recipe)); });
  top.table("teacher", [&](Section& in) { read_teacher(in, recipe); });
  if (recipe.learns_density()) {
    read_density_tables(top, recipe);
  } else {
    read_published_tables(top, recipe);
  }
  top.table("int8", [&](Section& in) {
    in.require({"pictures"});
    in.read("pictures", recipe.int8_pictures, 1, 1e5);
  });
  top.table("validation", [&](Section& in) {
    if (!in.has("holdout")) in.require({"data"});
    in.read("data", recipe.validation);
    in.read("holdout", recipe.holdout, 0, 0.5);
    in.read("every", recipe.validate_every, 0, kMostSteps);
  });
  top.tables("stage", [&](Section& in) { recipe.stages.push_back(read_stage(in, recipe)); });
}

}  // namespace

void read_recipe_keys(Section& in, Recipe& recipe) {
  in.require({"network", "data", "stage"});
  in.read("seed", recipe.seed, 0, 1e15);
  in.read("batch", recipe.batch, 1, 4096);
  recipe.precision = parse_precision(in.choose("precision", {"auto", "fp32", "bf16"}));
  if (in.has("storage")) in.read("storage", recipe.storage, {"fp32", "fp16", "int8"});
  in.read("weight_decay", recipe.weight_decay, 0, 10);
  in.read("optimiser", recipe.optimiser, {"adamw", "sgd", "nesterov", "muon"});
  in.read("momentum", recipe.momentum, 0, 0.9999);
  recipe.final_momentum = recipe.momentum;
  in.read("final_momentum", recipe.final_momentum, 0, 0.9999);
  in.read("momentum_steps", recipe.momentum_steps, 1, kMostSteps);
  in.table("max_norm", [&](Section& norms) {
    for (const std::string& key : norms.keys()) norms.read(key, recipe.max_norm[key], 1e-6, 1e6);
  });
  in.read("bias_rate", recipe.bias_rate, 0.001, 1000);
  in.read("clip", recipe.clip, 0, 1e9);
  in.read("checkpoint_every", recipe.checkpoint_every, 1, kMostSteps);
  read_tables(in, recipe);
}

}  // namespace fovea
