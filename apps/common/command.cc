#include "common/command.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <format>
#include <iostream>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include "common/signals.h"
#include "fovea/files.h"
#include "fovea/models.h"

namespace fovea::cli {
namespace {

// An option of the library, as its flag.
std::string spell_as_flag(std::string_view option) {
  const std::map<std::string_view, const char*> irregular = {
      {"columns", "--column"},
      {"excluded_observers", "--exclude-observer"},
      {"memory_mb", "--max-memory-mb"},
      {"outputs", "--write"},
      {"stimuli", "--stimulus"}};
  std::string flag =
      irregular.contains(option) ? irregular.at(option) : std::string("--").append(option);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string refuse_dash(const std::string& output) {
  if (output != "-") return {};
  return "fovea writes files, and cannot send them to standard output. Give a path.";
}

// CLI11 reads an argument such as [a,b] as a list, and has no switch against that. So a closing
// bracket is hidden behind a NUL, which no argument can hold, until the option has taken it.
void parse_literally(CLI::App& app, int argc, char** argv) {
  for (std::vector<CLI::App*> commands = {&app}; !commands.empty();) {
    CLI::App* command = commands.back();
    commands.pop_back();
    std::ranges::copy(command->get_subcommands({}), std::back_inserter(commands));
    for (CLI::Option* option : command->get_options()) {
      option->transform([](const std::string& value) { return value.substr(0, value.find('\0')); });
      if (option->check_sname("o") && command->get_name() != "crop") option->check(refuse_dash);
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
    // With TZ unset, glibc looks at this file again for the date of every entry of an archive.
    setenv("TZ", ":/etc/localtime", 0);
    set_option_speller(spell_as_flag);
    app.set_version_flag("--version", "fovea " FOVEA_VERSION);
    parse_literally(app, argc, argv);
    watch_for_signals();
    const int status = action();
    flush_results();
    return status;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAllDone : kWrongCall;
  } catch (const Error& error) {
    complain(error.what());
    const ErrorCode code = error.code();
    const bool midway = code == ErrorCode::write_failed || code == ErrorCode::disk_full ||
                        code == ErrorCode::internal;
    return midway ? kSomeFailed : kWrongCall;
  } catch (const std::bad_alloc&) {
    complain("memory ran out. Give the command more, or fewer threads or smaller inputs.");
    return kSomeFailed;
  } catch (const std::exception& error) {
    complain(error.what());
    return kSomeFailed;
  }
}

Action declare_subcommands(CLI::App& parent, std::initializer_list<Subcommand> subcommands) {
  parent.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, purpose, declare] : subcommands) {
    CLI::App* command = parent.add_subcommand(name, purpose);
    if (declare != nullptr) actions[command] = declare(*command);
  }
  return [&parent, actions] {
    if (!parent.get_subcommands().empty()) return actions.at(parent.get_subcommands().front())();
    std::cerr << parent.help();
    return kWrongCall;
  };
}

void declare_threads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "How many threads to use [every core]")
      ->check(CLI::Range(1, 1024));
}

void declare_model(CLI::App& command, std::string& model) {
  model = "default";
  command.add_option("--model", model, "A name from `fovea models`, or a model file [default]");
}

void declare_precision(CLI::App& command, std::string& precision) {
  command.add_option("--precision", precision, "auto, fp32, bf16 or int8 [auto]");
}

void declare_limit(CLI::App& command, ImageOptions& image) {
  command.add_option("--max-megapixels", image.max_megapixels, "Refuse larger pictures [500]");
}

void declare_memory(CLI::App& command, int& megabytes) {
  command
      .add_option("--max-memory-mb", megabytes,
                  "For the pictures in flight, together [1000, or 125 for each core]")
      ->check(CLI::Range(1, 100'000'000));
}

void declare_overwrite(CLI::App& command, bool& overwrite) {
  command.add_flag("--overwrite", overwrite,
                   "Replace files that were not made from these pictures");
}

void declare_backbone(CLI::App& command, std::string& backbone) {
  command.add_option("--backbone", backbone,
                     "Pretrained weights in place of a download: a file, or its folder");
}

void RunFlags::declare(CLI::App& command) {
  declare_precision(command, precision);
  command
      .add_option("--branches", branches, "Of vgg16-fusion, those to average, such as 3,4,5 [all]")
      ->delimiter(',')
      ->allow_extra_args(false);
  declare_backbone(command, backbone);
  declare_threads(command, threads);
  command.add_flag("--json", json, "Print the results as JSON");
}

Predictor RunFlags::load(const std::string& model) const {
  // A download of minutes would look like a hang.
  if (model != "default" && backbone.empty() && isatty(STDERR_FILENO) != 0) {
    for (const ModelInfo& info : list_models()) {
      if (info.name == model && !info.ready && !info.user_trained && !info.training.empty())
        complain(model + ": downloading its backbone from the Hugging Face hub, this once.");
    }
  }
  return Predictor(
      model, {.precision = parse_precision(precision), .branches = branches, .backbone = backbone});
}

void check_output(const std::filesystem::path& file, std::string_view extension) {
  check_output_name(file, extension);
  make_folder(file.parent_path());
}

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
#endif
}

void keep_some_freed_memory() {
#ifdef __GLIBC__
  constexpr int kBytes = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, kBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kBytes);
#endif
}

Dataset open_dataset(const std::filesystem::path& folder, std::optional<GroundTruth> truth) {
  Dataset data = Dataset::open(folder, truth);
  data.require_gaze();
  for (const std::string& note : data.notes) complain(note);
  return data;
}

void flush_results() {
  if (std::cout.flush()) return;
  throw Error(ErrorCode::write_failed,
              "the results could not be written to standard output. Check that its disk has room.");
}

void print_json(const nlohmann::ordered_json& value) {
  std::cout << value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n'
            << std::flush;
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void complain(const std::string& text) { std::cerr << "fovea: " + printable(text) + '\n'; }

}  // namespace fovea::cli
