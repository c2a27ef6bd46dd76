#include "train/recipe_checks.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/fail.h"
#include "train/core/schedule.h"

namespace fovea {
namespace {

void check_rates(const Recipe& recipe, const Graph& graph) {
  std::vector<std::string> names;
  const bool has_frozen_backbone = recipe.has_frozen_backbone();
  for (const Parameter& parameter : graph.parameters()) {
    const bool is_frozen = has_frozen_backbone && !is_within(parameter.name, "decoder");
    if (recipe.may_learn(parameter) && !is_frozen) names.push_back(parameter.name);
  }
  for (const std::string& layer : std::views::keys(recipe.ranks))
    names.push_back(FactorNames(layer).core);
  if (recipe.learns_density()) names.emplace_back(kOutputStageName);
  if (recipe.hints) names.emplace_back(kHintsName);
  std::set<std::string> parts;
  for (const std::string& name : names) parts.insert(name.substr(0, name.find('.')));
  for (const Recipe::Stage& stage : recipe.stages) {
    bool learns = false;
    for (const std::string& part : std::views::keys(stage.rates)) {
      learns |= stage.rates.at(part) > 0 && (part != kHintsName || stage.hints > 0);
      if (std::ranges::none_of(names,
                               [&](const std::string& name) { return is_within(name, part); })) {
        fail(ErrorCode::invalid_argument, "stage ", stage.name, " has a rate for \"", part,
             "\", which is no part of the network that learns. Give ", comma_separated(parts),
             ", or a part of one, such as \"", names.front(), '"');
      }
    }
    if (!learns) fail(ErrorCode::invalid_argument, "stage ", stage.name, " has no rate above 0");
  }
}

void check_layers(const Recipe& recipe, const Graph& graph) {
  const auto require_layer = [&](const char* table, const std::string& layer) {
    const auto is_it = [&](const Node& node) { return node.is<op::Conv>() && node.name == layer; };
    if (std::ranges::any_of(graph.nodes(), is_it)) return;
    fail(ErrorCode::invalid_argument, table, " names \"", layer,
         "\", which is no layer of the network");
  };
  for (const std::string& layer : std::views::keys(recipe.ranks)) require_layer("ranks", layer);
  for (const std::string& layer : std::views::keys(recipe.max_norm)) {
    require_layer("max_norm", layer);
    if (recipe.ranks.contains(layer))
      fail(ErrorCode::invalid_argument, layer, " has both ranks and a max_norm. Leave one out");
  }
  if (!recipe.hints) return;
  for (const std::string& layer : std::views::keys(recipe.hints->layers))
    require_layer("hints", layer);
}

void check_sizes(const Recipe& recipe) {
  if (recipe.learns_density()) return;
  const Network paper = build_network(recipe.architecture);
  std::vector<Size> sizes = {recipe.input.size_for({})};
  for (const Recipe::Stage& stage : recipe.stages) sizes.push_back(stage.input.value_or(sizes[0]));
  for (const Size size : sizes) {
    if (!paper.resizable && size != paper.input.fixed) {
      fail(ErrorCode::invalid_argument, recipe.architecture,
           " has only one input size. Leave out [input], and every width and height");
    }
    if (size.width % 16 != 0 || size.height % 16 != 0)
      fail(ErrorCode::invalid_argument, "the input's width and height must be multiples of 16");
  }
}

}  // namespace

void check_recipe(const Recipe& recipe) {
  recipe.input.validate();
  if (std::ranges::max(recipe.data, {}, &Recipe::Data::blend).blend == 0) {
    fail(ErrorCode::invalid_argument, recipe.learns_density()
                                          ? "every blend is 0. Give some data set more"
                                          : "no data set has gaze. Give one that has");
  }
  for (const Recipe::Data& set : recipe.data) {
    if (!set.gaze && !(recipe.teacher && set.distilled) && !recipe.network_options.heads)
      fail(ErrorCode::invalid_argument, "pictures without gaze need a [teacher]");
    if (set.cutmix > 0 && !(recipe.teacher && set.distilled))
      fail(ErrorCode::invalid_argument, "cutmix needs a [teacher]");
  }
  const Graph graph = recipe.network().graph;
  if (recipe.final_momentum != recipe.momentum && recipe.momentum_steps == 0) {
    fail(ErrorCode::invalid_argument, "final_momentum needs momentum_steps");
  }
  check_sizes(recipe);
  check_layers(recipe, graph);
  check_rates(recipe, graph);
}

}  // namespace fovea
