#include "fovea/adapt.h"

#include <format>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "common/command.h"

namespace fovea::cli {
namespace {

struct AdaptFlags {
  std::string data;
  std::string file;
  AdaptOptions options;
  bool json = false;
};

int run(AdaptFlags flags) {
  flags.options.file = flags.file;
  const Adaptation found = adapt(open_dataset(flags.data), flags.options);
  const double gain = found.after - found.before;
  if (flags.json) {
    print_json({{"model", flags.file},
                {"images", found.pictures},
                {"folds", found.folds},
                {"bits_before", found.before},
                {"bits_after", found.after},
                {"gain", gain},
                {"adapted", found.helps()}});
    return kAllDone;
  }
  std::cout << std::format(
                   "Cross-validated gain: {:+.3f} bits a fixation, from {:.3f} to {:.3f} ({} "
                   "pictures, {} folds)\n",
                   gain, found.before, found.after, found.pictures, found.folds)
            << "Wrote " << printable(flags.file)
            << (found.helps() ? "\n"
                              : ", which is the model unchanged, as adapting did not help\n");
  return kAllDone;
}

}  // namespace

Action declare_adapt(CLI::App& command) {
  const auto flags = std::make_shared<AdaptFlags>();
  command.add_option("--data", flags->data, "Your study, as a data set")->required();
  command.add_option("-o,--output", flags->file, "The model file to write")->required();
  declare_model(command, flags->options.model);
  declare_backbone(command, flags->options.backbone);
  declare_threads(command, flags->options.threads);
  command.add_flag("--json", flags->json, "Print the result as JSON");
  command.footer("Example:\n  fovea adapt --data study -o ours.safetensors");
  return [flags] { return run(*flags); };
}

}  // namespace fovea::cli
