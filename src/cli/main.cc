#include <iostream>
#include <map>
#include <string_view>

#include "cli/command.h"

int main(int argc, char** argv) try {
  namespace cli = fovea::cli;
  if (argc > 1 && std::string_view(argv[1]) == "train") return cli::run_trainer(argv + 1);

  CLI::App app("Predicts where people look in a picture.", "fovea");
  app.footer("Example:\n  fovea predict photo.jpg -o out");
  app.require_subcommand(0, 1);

  std::map<const CLI::App*, cli::Action> actions;
  const auto add = [&](const char* name, const char* purpose, cli::Action (*declare)(CLI::App&)) {
    CLI::App* command = app.add_subcommand(name, purpose);
    actions[command] = declare(*command);
  };
  add("predict", "Write heat maps for pictures", cli::declare_predict);
  add("eval", "Score models on recorded gaze", cli::declare_eval);
  app.add_subcommand("train", "Train a model by a recipe");  // For the help: it is run above.
  add("models", "List the models", cli::declare_models);
  add("bench", "Time a model on this machine", cli::declare_bench);

  return cli::run_main(app, argc, argv, [&] {
    if (!app.get_subcommands().empty()) return actions.at(app.get_subcommands().front())();
    std::cerr << app.help();
    return cli::kWrongCall;
  });
} catch (const std::exception& error) {
  fovea::cli::complain(error.what());
  return fovea::cli::kSomeFailed;
}
