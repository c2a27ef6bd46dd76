#include <format>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>
#include <ranges>

#include "common/command.h"
#include "common/progress.h"
#include "fovea/fetch.h"
#include "fovea/import.h"

namespace fovea::cli {
namespace {

namespace fs = std::filesystem;

struct ImportFlags {
  std::vector<std::string> sources;
  std::string folder;
  std::string images;
  std::vector<std::string> stimuli;
  std::vector<std::string> columns;
  std::string screen;
  std::string placement;
  std::string shown_at;
  std::string eye;
  std::vector<std::string> excluded;
  ImportOptions options;
  bool json = false;
};

// A name that is a URL may hold = itself, and so may a file's. With no name, it is the only
// stimulus.
std::pair<std::string, fs::path> parse_stimulus(const std::string& text, const fs::path& images) {
  std::error_code missing;
  const auto is_file = [&](const fs::path& path) {
    return fs::is_regular_file(path, missing) || fs::is_regular_file(images / path, missing);
  };
  if (is_file(text) || !text.contains('=')) return {"", text};
  std::size_t at = text.find('=');
  while (at != text.rfind('=') && !is_file(text.substr(at + 1))) at = text.find('=', at + 1);
  return {text.substr(0, at), text.substr(at + 1)};
}

ImportOptions make_options(const ImportFlags& flags) {
  ImportOptions options = flags.options;
  options.folder = flags.folder;
  options.images = flags.images;
  options.excluded_observers = {flags.excluded.begin(), flags.excluded.end()};
  for (const std::string& text : flags.stimuli) {
    if (options.stimuli.insert(parse_stimulus(text, options.images)).second) continue;
    refuse_call("--stimulus " + text + ": that stimulus has a file already. Give one.");
  }
  for (const std::string& text : flags.columns) {
    const std::size_t at = text.find('=');
    if (at == std::string::npos) {
      refuse_call("--column " + text + ": write it like --column x=GazeX.");
    }
    options.columns[text.substr(0, at)] = text.substr(at + 1);
  }
  if (!flags.screen.empty()) options.screen = parse_size(flags.screen);
  if (!flags.shown_at.empty()) options.shown_at = Rectangle::parse(flags.shown_at);
  const std::map<std::string, Placement> placements = {
      {"fit", Placement::fit}, {"stretch", Placement::stretch}, {"centre", Placement::centre}};
  if (!flags.placement.empty()) options.placement = placements.at(flags.placement);
  if (!flags.eye.empty()) options.eye = flags.eye == "left" ? Eye::left : Eye::right;
  return options;
}

void print(const ImportedSet& set, bool json) {
  if (json) {
    print_json({{"folder", set.folder.string()},
                {"format", set.format},
                {"images", set.images},
                {"observers", set.observers},
                {"fixations", set.fixations},
                {"sigma_px", set.sigma_px},
                {"dropped", set.dropped},
                {"other_rows", set.other_rows},
                {"notes", set.notes}});
    return;
  }
  std::cout << std::format("{}: {}, {}, {} and sigma_px {}, from {}\n", printable(set.folder),
                           counted(set.images, "picture"), counted(set.observers, "observer"),
                           counted(set.fixations, "fixation"), set.sigma_px, set.format);
  for (const auto& [reason, count] : set.dropped) {
    std::cout << std::format("  fixations dropped, {}: {}\n", reason, count);
  }
  for (const auto& [kind, count] : set.other_rows)
    std::cout << std::format("  other rows, {}: {}\n", kind, count);
  for (const std::string& note : set.notes) std::cout << "  note: " << printable(note) << '\n';
}

// The options of both commands.
std::shared_ptr<ImportFlags> declare_selection(CLI::App& command) {
  auto flags = std::make_shared<ImportFlags>();
  ImportOptions& options = flags->options;
  command.add_option("-o,--output", flags->folder, "A new folder for the data set")->required();
  command.add_option("--name", options.name, "What to call it in tables");
  command.add_option("--sigma-px", options.sigma_px,
                     "The blur of its maps, in the pictures' pixels");
  command.add_option("--pixels-per-degree", options.pixels_per_degree,
                     "On the screen. The blur is then one degree");
  command.add_flag("--drop-first", options.drop_first, "Drop each trial's first fixation");
  command.add_option("--first-seconds", options.first_seconds,
                     "Keep fixations that begin this early");
  command.add_option("--exclude-observer", flags->excluded, "Leave one out. May be repeated")
      ->allow_extra_args(false);
  command.add_flag("--json", flags->json, "Print the report as JSON");
  return flags;
}

}  // namespace

Action declare_import(CLI::App& command) {
  const auto flags = declare_selection(command);
  command.add_option("SOURCE", flags->sources, "Files, folders or archives")->required();
  command.add_option("--images", flags->images, "The folder that holds the pictures");
  command
      .add_option("--stimulus", flags->stimuli, "NAME=FILE: a stimulus's picture. May be repeated")
      ->allow_extra_args(false);
  command.add_option("--screen", flags->screen, "WxH: the screen's size, in pixels");
  command.add_option("--placement", flags->placement, "How pictures were shown on it")
      ->check(CLI::IsMember({"fit", "stretch", "centre"}));
  command.add_option("--shown-at", flags->shown_at, "X,Y,W,H: or exactly where they were");
  command.add_option("--eye", flags->eye, "Which of two eyes [left]")
      ->check(CLI::IsMember({"left", "right"}));
  command
      .add_option("--column", flags->columns,
                  "ROLE=NAME: a table's column for image, x, y, observer, trial, onset_ms, time_ms "
                  "or duration_ms. May be repeated")
      ->allow_extra_args(false);
  command.add_flag("--skip-unmatched", flags->options.skip_unmatched,
                   "Drop fixations that have no picture, however many");
  command.add_option("--encoding", flags->options.encoding,
                     "Of the exports, such as windows-1252 [UTF-8]");
  command.footer(
      "Example:\n  fovea data import exports/ --images stimuli --screen 1920x1080 -o study");
  return [flags] {
    const std::vector<fs::path> sources(flags->sources.begin(), flags->sources.end());
    for (const ImportedSet& set : import_dataset(sources, make_options(*flags)))
      print(set, flags->json);
    return kAllDone;
  };
}

Action declare_fetch(CLI::App& command) {
  const auto flags = declare_selection(command);
  const auto name = std::make_shared<std::string>();
  const auto file = std::make_shared<std::string>();
  const Catalogue known = public_catalogue();
  command.add_option("NAME", *name, "One of " + join(std::views::keys(known)))->required();
  command.add_option("--catalogue", *file,
                     "A JSON file of other sets or addresses, in place of those");
  command.footer("Example:\n  fovea data fetch osie -o osie");
  return [flags, name, file, known] {
    Progress progress;
    const auto show = [&](const std::string& part, std::uint64_t bytes, std::uint64_t total) {
      if (total > 0) progress.show(bytes / 1000, total / 1000, "kB of " + printable(part));
    };
    const auto sets = fetch_dataset(*name, file->empty() ? known : read_catalogue(*file),
                                    {make_options(*flags), show});
    progress.hide();
    for (const ImportedSet& set : sets) print(set, flags->json);
    return kAllDone;
  };
}

}  // namespace fovea::cli
