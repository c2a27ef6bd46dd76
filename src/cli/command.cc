#include "cli/command.h"

#include <algorithm>
#include <exception>
#include <format>
#include <iostream>
#include <nlohmann/json.hpp>

#include "fovea/error.h"

namespace fovea::cli {
namespace {

// CLI11 reads an argument such as [a,b] as a list, and has no switch against that. So a closing
// bracket is hidden behind a NUL, which no argument can hold, until the option has taken it.
void parse_literally(CLI::App& app, int argc, char** argv) {
  std::vector<CLI::App*> commands = app.get_subcommands([](CLI::App*) { return true; });
  commands.push_back(&app);
  for (CLI::App* command : commands) {
    for (CLI::Option* option : command->get_options()) {
      option->transform([](const std::string& value) { return value.substr(0, value.find('\0')); });
    }
  }
  std::vector<std::string> reversed;
  for (int i = argc - 1; i > 0; --i) {
    if (reversed.emplace_back(argv[i]).ends_with(']')) reversed.back() += '\0';
  }
  app.parse(reversed);
}

}  // namespace

int run_main(CLI::App& app, int argc, char** argv, const Action& action) {
  try {
    app.set_version_flag("--version", "fovea " FOVEA_VERSION);
    parse_literally(app, argc, argv);
    const int status = action();
    if (std::cout.flush()) return status;
    complain("the results could not be written to standard output.");
    return kSomeFailed;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAllDone : kWrongCall;
  } catch (const Error& error) {
    complain(error.what());
    const ErrorCode code = error.code();
    const bool midway = code == ErrorCode::write_failed || code == ErrorCode::disk_full ||
                        code == ErrorCode::internal;
    return midway ? kSomeFailed : kWrongCall;
  } catch (const std::exception& error) {
    complain(error.what());
    return kSomeFailed;
  }
}

void declare_threads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "How many threads to use [every core]")
      ->check(CLI::Range(1, 1024));
}

void declare_model(CLI::App& command, std::string& model) {
  model = "default";
  command.add_option("--model", model, "A name from `fovea models`, or a model file [default]");
}

void RunFlags::declare(CLI::App& command) {
  command.add_option("--precision", precision, "auto, fp32 or bf16 [auto]");
  declare_threads(command, threads);
  command.add_flag("--json", json, "Print the results as JSON");
}

Predictor RunFlags::load(const std::string& model) const {
  return Predictor(model, {.precision = parse_precision(precision)});
}

Dataset open_dataset(const std::filesystem::path& folder) {
  Dataset data = Dataset::open(folder);
  const auto without_gaze = std::ranges::count(data.stimuli, false, &Stimulus::has_gaze);
  if (data.dropped_fixations > 0) {
    complain(std::format("{}: fixations dropped for being outside their picture: {}.",
                         folder.string(), data.dropped_fixations));
  }
  if (without_gaze > 0) {
    complain(std::format("{}: pictures left out for having no fixation: {}.", folder.string(),
                         without_gaze));
  }
  return data;
}

void print_json(const nlohmann::ordered_json& value) {
  std::cout << value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n'
            << std::flush;
}

std::string printable(const std::string& text) {
  std::string out;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    out += byte < 0x20 || byte == 0x7F ? std::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return out;
}

void complain(const std::string& text) { std::cerr << "fovea: " + printable(text) + '\n'; }

}  // namespace fovea::cli
