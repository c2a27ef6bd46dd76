#include <string_view>

#include "common/command.h"

int main(int argc, char** argv) try {
  namespace cli = fovea::cli;
  if (argc > 1 && std::string_view(argv[1]) == "train") return cli::run_trainer(argv + 1);

  CLI::App app("Predicts where people look in a picture.", "fovea");
  app.footer("Example:\n  fovea predict photo.jpg -o out");
  const cli::Action action = cli::declare_subcommands(
      app, {{"predict", "Write heat maps for pictures", cli::declare_predict},
            {"crop", "Crop pictures to what people look at", cli::declare_crop},
            {"regions", "Measure the attention on parts of a design", cli::declare_regions},
            {"serve", "Run the web page and the HTTP API", cli::declare_serve},
            {"eval", "Score models and maps on recorded gaze", cli::declare_eval},
            {"data", "Import, inspect and split recorded gaze", cli::declare_data},
            {"train", "Fine-tune a model, or train one by a recipe", nullptr},  // It is run above.
            {"adapt", "Fit a model to your own study", cli::declare_adapt},
            {"fit", "Fit a classical method's few numbers", cli::declare_fit},
            {"export", "Write a network as ONNX", cli::declare_export},
            {"models", "List the models", cli::declare_models},
            {"bench", "Time a model on this machine", cli::declare_bench}});
  return cli::run_main(app, argc, argv, action);
} catch (const std::exception& error) {
  fovea::cli::complain(error.what());
  return fovea::cli::kSomeFailed;
}
