#include <memory>

#include "pictures.h"

namespace fovea::cli {
namespace {

struct PredictFlags {
  std::string folder;
  std::vector<std::string> write = {"map", "overlay"};
  PictureFlags pictures;
};

int predict(const PredictFlags& flags) {
  BatchOptions options{.folder = flags.folder, .outputs = {}};
  for (const std::string& name : flags.write) options.outputs.insert(parse_output(name));
  return flags.pictures.process(options);
}

}  // namespace

Action declare_predict(CLI::App& command) {
  const auto flags = std::make_shared<PredictFlags>();
  command.add_option("-o,--output", flags->folder, "The folder to write into")->required();
  command
      .add_option("--write", flags->write,
                  "Any of map, overlay, density, mask and mit300 [map,overlay]")
      ->delimiter(',')
      ->allow_extra_args(false);
  flags->pictures.declare_naming(command);
  flags->pictures.declare(command);
  command.footer("Example:\n  fovea predict photos/ -o out --write map,density --json");
  return [flags] { return predict(*flags); };
}

}  // namespace fovea::cli
