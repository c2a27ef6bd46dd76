#include <algorithm>
#include <format>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/progress.h"
#include "fovea/evaluate.h"

namespace fovea::cli {
namespace {

struct Flags {
  std::string data;
  std::vector<std::string> models;
  std::vector<std::string> metrics;
  RunFlags run;
};

struct Result {
  std::string name;
  Evaluation evaluation;
};

nlohmann::ordered_json to_json(const Scores& scores) {
  nlohmann::ordered_json object;
  for (const auto& [metric, value] : scores) object[to_string(metric)] = value;
  return object;
}

nlohmann::ordered_json to_json(const std::vector<Result>& results) {
  nlohmann::ordered_json out = {{"protocol", "tuebingen"}, {"ig_baseline", "uniform"}};
  for (const auto& [name, evaluation] : results) {
    nlohmann::ordered_json result = {{"name", name}, {"mean", to_json(evaluation.mean)}};
    for (const auto& [stem, scores] : evaluation.images) result["images"][stem] = to_json(scores);
    out["results"].push_back(result);
  }
  return out;
}

void print_table(const Dataset& data, const std::vector<Result>& results) {
  const Evaluation& first = results.front().evaluation;
  std::cout << std::format("{}: {} pictures, tuebingen protocol{}\n", printable(data.name),
                           first.images.size(),
                           first.mean.contains(Metric::ig) ? ", ig in bits over uniform" : "");
  std::size_t width = 5;
  for (const Result& result : results) width = std::max(width, result.name.size());
  std::cout << std::format("{:{}}", "model", width);
  for (const auto& [metric, value] : first.mean)
    std::cout << std::format("{:>8}", to_string(metric));
  for (const auto& [name, evaluation] : results) {
    std::cout << std::format("\n{:{}}", printable(name), width);
    for (const auto& [metric, value] : evaluation.mean) std::cout << std::format("{:8.3f}", value);
  }
  std::cout << '\n';
}

int eval(const Flags& flags) {
  EvaluateOptions options{.threads = flags.run.threads};
  for (const std::string& name : flags.metrics) options.metrics.push_back(parse_metric(name));
  std::vector<Predictor> predictors;
  predictors.reserve(flags.models.size());
  for (const std::string& model : flags.models) predictors.push_back(flags.run.load(model));
  const Dataset data = open_dataset(flags.data);

  std::vector<Result> results;
  for (std::size_t i = 0; i < predictors.size(); ++i) {
    Progress progress;
    options.on_progress = [&](std::size_t done, std::size_t total) { progress.show(done, total); };
    results.push_back({flags.models[i], evaluate(predictors[i], data, options)});
  }
  flags.run.json ? print_json(to_json(results)) : print_table(data, results);
  return kAllDone;
}

}  // namespace

Action declare_eval(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  command.add_option("--data", flags->data, "A data set's folder")->required();
  command.add_option("--model", flags->models, "A model's name or file. Repeat it to compare")
      ->required()
      ->allow_extra_args(false);
  command.add_option("--metrics", flags->metrics, "Any of nss, auc, cc and ig [all that apply]")
      ->delimiter(',');
  command.add_option("--protocol")
      ->description("Whose definitions to follow [tuebingen]")
      ->check(CLI::IsMember({"tuebingen"}));
  flags->run.declare(command);
  command.footer("Example:\n  fovea eval --data osie/val --model default --model mine.safetensors");
  return [flags] { return eval(*flags); };
}

}  // namespace fovea::cli
