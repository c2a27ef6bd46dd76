// What the subcommands share: exit codes, common flags and printing.
#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/strings.h"
#include "fovea/dataset.h"
#include "fovea/predictor.h"
#include "fovea/printable.h"

namespace fovea::cli {

inline constexpr int kAllDone = 0;
inline constexpr int kSomeFailed = 1;
inline constexpr int kWrongCall = 2;

// A subcommand declares its options, and returns what to run once they are parsed.
using Action = std::function<int()>;
Action declare_predict(CLI::App& command);
Action declare_crop(CLI::App& command);
Action declare_regions(CLI::App& command);
Action declare_serve(CLI::App& command);
Action declare_eval(CLI::App& command);
Action declare_data(CLI::App& command);
Action declare_import(CLI::App& command);
Action declare_fetch(CLI::App& command);
Action declare_fit(CLI::App& command);
Action declare_adapt(CLI::App& command);
Action declare_export(CLI::App& command);
Action declare_models(CLI::App& command);
Action declare_bench(CLI::App& command);

struct Subcommand {
  const char* name;
  const char* purpose;
  Action (*declare)(CLI::App&);  // Null for one that is only listed in the help.
};
// The action runs the subcommand that was chosen, or shows the help.
Action declare_subcommands(CLI::App& parent, std::initializer_list<Subcommand> subcommands);

// Replaces this process with fovea-train. `arguments` is an argv, and its first is overwritten.
int run_trainer(char** arguments);

// Parses the arguments and runs the action. Turns whatever is thrown into a message and an exit
// code.
int run_main(CLI::App& app, int argc, char** argv, const Action& action);

// The options of every command that runs a model.
struct RunFlags {
  std::string precision = "auto";
  std::vector<int> branches;
  std::string backbone;
  int threads = 0;
  bool json = false;

  void declare(CLI::App& command);
  [[nodiscard]] Predictor load(const std::string& model) const;
};

void declare_threads(CLI::App& command, int& threads);
void declare_model(CLI::App& command, std::string& model);
void declare_precision(CLI::App& command, std::string& precision);
void declare_limit(CLI::App& command, ImageOptions& image);
void declare_memory(CLI::App& command, int& megabytes);
void declare_overwrite(CLI::App& command, bool& overwrite);
void declare_backbone(CLI::App& command, std::string& backbone);

// For before work that may take long.
void check_output(const std::filesystem::path& file, std::string_view extension);

// For work that frees and takes the same large buffers again and again. Left to itself, glibc would
// hand them back to the kernel and fault them in again.
void keep_freed_memory();
// The same for buffers of an ordinary picture's size. A huge picture's still go back.
void keep_some_freed_memory();

// Opens a data set that has gaze, and says on stderr what had to be left out.
Dataset open_dataset(const std::filesystem::path& folder, std::optional<GroundTruth> truth = {});

// Throws Error if stdout has lost anything.
void flush_results();

// One line on stdout. Bytes of a file's name that are not UTF-8 come out as U+FFFD.
void print_json(const nlohmann::ordered_json& value);

// "1 map", "2 maps"
std::string counted(std::size_t count, const std::string& noun);

// "fovea: TEXT" on stderr.
void complain(const std::string& text);

}  // namespace fovea::cli
