#include <format>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "common/command.h"
#include "common/progress.h"
#include "fovea/dataset.h"

namespace fovea::cli {
namespace {

struct DataFlags {
  std::string data;
  std::string folder;
  bool json = false;
  bool overwrite = false;
  int threads = 0;
  SplitOptions split;
};

std::shared_ptr<DataFlags> declare_folder(CLI::App& command) {
  auto flags = std::make_shared<DataFlags>();
  command.add_option("DIR", flags->data, "A data set's folder")->required();
  return flags;
}

int info(const DataFlags& flags) {
  const Dataset data = Dataset::open(flags.data);
  for (const std::string& note : data.notes) complain(note);
  if (flags.json) {
    print_json({{"name", data.name},
                {"images", data.stimuli.size()},
                {"images_with_gaze", data.with_gaze().size()},
                {"observers", data.observers.size()},
                {"fixations", data.fixations()},
                {"dropped_fixations", data.dropped_fixations},
                {"sigma_px", data.sigma_px ? nlohmann::ordered_json(*data.sigma_px) : nullptr}});
    return kAllDone;
  }
  std::cout << std::format(
      "name       {}\nimages     {}, of which {} with gaze\nobservers  {}\nfixations  {}\nsigma_px "
      "  {}\n",
      printable(data.name), data.stimuli.size(), data.with_gaze().size(),
      data.observers.empty() ? "not recorded" : std::to_string(data.observers.size()),
      data.fixations(), data.sigma_px ? std::format("{}", *data.sigma_px) : "not given");
  return kAllDone;
}

int maps(const DataFlags& flags) {
  const Dataset data = open_dataset(flags.data);
  if (!data.sigma_px && data.fixations() > 0) {
    complain(
        "dataset.json gives no sigma_px, so the blur is 24 for each 1,024 pixels of the longer "
        "side.");
  }
  Progress progress;
  const std::size_t count = write_gaze_maps(
      data,
      {flags.folder, flags.threads,
       [&](std::size_t done, std::size_t total) { progress.show(done, total); }, flags.overwrite});
  progress.hide();
  std::cout << counted(count, "map") << " written to " << printable(flags.folder) << '\n';
  return kAllDone;
}

int split(DataFlags flags) {
  flags.split.folder = flags.folder;
  for (int fold = 1;
       const std::size_t size : split_dataset(open_dataset(flags.data), flags.split)) {
    const auto folder = flags.split.folder / std::format("fold{}", fold++);
    std::cout << printable(folder) << ": " << counted(size, "picture")
              << " in val, the rest in train\n";
  }
  return kAllDone;
}

Action declare_info(CLI::App& command) {
  const auto flags = declare_folder(command);
  command.add_flag("--json", flags->json, "Print the results as JSON");
  return [flags] { return info(*flags); };
}

Action declare_maps(CLI::App& command) {
  const auto flags = declare_folder(command);
  command.add_option("-o,--output", flags->folder, "The folder to write into")->required();
  declare_overwrite(command, flags->overwrite);
  declare_threads(command, flags->threads);
  command.footer("Example:\n  fovea data maps study -o gaze");
  return [flags] { return maps(*flags); };
}

Action declare_split(CLI::App& command) {
  const auto flags = declare_folder(command);
  command.add_option("-o,--output", flags->folder, "A new folder for the folds")->required();
  command.add_option("--folds", flags->split.folds, "How many folds [5]");
  command.add_option("--seed", flags->split.seed, "Another seed gives other folds [0]");
  command.footer("Example:\n  fovea data split study -o folds --folds 5");
  return [flags] { return split(*flags); };
}

}  // namespace

Action declare_data(CLI::App& command) {
  command.footer("Example:\n  fovea data import report.xls --images stimuli -o study");
  return declare_subcommands(
      command,
      {{"import", "Make a data set from a public one, or from a tracker's exports", declare_import},
       {"fetch", "Download a public data set, check it and import it", declare_fetch},
       {"info", "Count what a data set holds", declare_info},
       {"maps", "Draw the recorded gaze", declare_maps},
       {"split", "Split a data set into folds", declare_split}});
}

}  // namespace fovea::cli
