// fovea-train, which `fovea train` runs.

#include <cmath>
#include <cstdlib>
#include <format>
#include <iostream>
#include <nlohmann/json.hpp>

#include "common/command.h"
#include "common/progress.h"
#include "fovea/train.h"

namespace fovea::cli {
namespace {

struct Flags {
  std::string recipe;
  std::string from;
  std::string study;
  bool json = false;
  std::string device = "auto";
  TrainOptions training;
};

std::string describe(const std::vector<ValidationScore>& scores) {
  std::string text;
  for (const auto& [data, nss] : scores)
    text += std::format("{}{} {:.3f}", text.empty() ? ": NSS " : ", ", printable(data), nss);
  return text;
}

void report(const FineTuning& found, const Flags& flags) {
  const double gain = found.after - found.before;
  if (flags.json) {
    print_json({{"model", flags.training.model.string()},
                {"images", found.pictures},
                {"held_out", found.held_out},
                {"steps", found.training.steps},
                {"nss_before", found.before},
                {"nss_after", found.after},
                {"gain", gain},
                {"fine_tuned", found.helps()}});
    return;
  }
  std::cout << std::format(
      "Held-out gain: {:+.3f} NSS, from {:.3f} to {:.3f} ({} pictures learned from, {} held out)\n"
      "Wrote {}{}\n",
      gain, found.before, found.after, found.pictures, found.held_out,
      printable(flags.training.model),
      found.helps() ? "" : ", which is the model unchanged, as training did not help");
}

int run(const Flags& flags) {
  TrainOptions options = flags.training;
  options.device = parse_device(flags.device);
  options.on_note = complain;
  Progress progress;
  std::optional<double> recent_loss;
  options.on_step = [&](const TrainStep& step) {
    if (!step.scores.empty() && flags.from.empty()) {
      progress.hide();
      std::cout << "Step " << step.step << describe(step.scores) << '\n' << std::flush;
    }
    recent_loss = std::lerp(recent_loss.value_or(step.loss), step.loss, 0.05);
    progress.show(step.step, step.steps,
                  std::format("{}, loss {:.3f}", printable(step.stage), *recent_loss));
  };
  if (!flags.from.empty()) {
    const FineTuning found = fine_tune(flags.from, flags.study, options);
    progress.hide();
    if (found.training.is_root) report(found, flags);
    return kAllDone;
  }
  const TrainSummary summary = train_by_recipe(flags.recipe, options);
  if (!summary.is_root) return kAllDone;
  progress.hide();
  if (summary.int8_loss) {
    std::cout << std::format("int8 loses {:.3f} NSS{}\n", *summary.int8_loss,
                             summary.keeps_int8 ? "" : ", so the model will run in floats");
  }
  std::cout << std::format(
      "Trained {} steps on {} in {}, and kept step {}{}\nWrote {}, with its .log.csv and "
      ".curves.svg\n",
      summary.steps, to_string(summary.device), to_string(summary.precision), summary.best_step,
      describe(summary.scores), printable(options.model));
  return kAllDone;
}

void declare(CLI::App& app, Flags& flags) {
  CLI::App* source = app.add_option_group("What to train");
  source->add_option("RECIPE", flags.recipe, "A TOML file");
  CLI::Option* from =
      source->add_option("--from", flags.from, "Fine-tune default, best or a model's file");
  source->require_option(1);
  from->needs(
      app.add_option("--data", flags.study, "With --from: your study, as a data set")->needs(from));
  app.add_option("-o,--output", flags.training.model, "The model file to write")->required();
  app.add_option("--data-root", flags.training.data_root,
                 "The folder that holds the recipe's data sets [.]")
      ->excludes(from);
  app.add_flag("--json", flags.json, "With --from: print the result as JSON")->needs(from);
  app.add_option("--steps", flags.training.steps, "Stop at this step [the recipe's last]")
      ->check(CLI::Range(1, 100'000'000));
  app.add_flag("--resume", flags.training.resume, "Go on from the checkpoint, if there is one");
  declare_backbone(app, flags.training.backbone);
  app.add_option("--device", flags.device, "auto, cpu or cuda [auto]");
  app.add_option("--cache-gb", flags.training.cache_gb,
                 "The most disk for cached features and teachers' labels [20]")
      ->check(CLI::Range(0.0, 1e6));
  declare_threads(app, flags.training.threads);
  app.footer(
      "Examples:\n  fovea train --from default --data study -o ours.safetensors\n"
      "  fovea train recipes/default.toml -o mine.safetensors --data-root data");
}

}  // namespace
}  // namespace fovea::cli

int main(int argc, char** argv) try {
  fovea::cli::keep_freed_memory();
  // By default, OpenMP's idle threads spin for 200 ms, on the cores that make the next batch.
  setenv("KMP_BLOCKTIME", "1", /*replace=*/0);
  CLI::App app("Fine-tune a model, or train one by a recipe", "fovea train");
  fovea::cli::Flags flags;
  fovea::cli::declare(app, flags);
  return fovea::cli::run_main(app, argc, argv, [&] { return fovea::cli::run(flags); });
} catch (const std::exception& error) {
  fovea::cli::complain(error.what());
  return fovea::cli::kSomeFailed;
}
