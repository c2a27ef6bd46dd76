#include "fovea/export.h"

#include <iostream>
#include <memory>

#include "common/command.h"
#include "fovea/regions.h"

namespace fovea::cli {
namespace {

struct ExportFlags {
  std::string model;
  std::string file;
  std::string picture = "1024x768";
  std::string backbone;
};

int write(const ExportFlags& flags) {
  const Size input =
      export_onnx(flags.model, {flags.file, parse_size(flags.picture), flags.backbone});
  std::cout << "Wrote " << printable(flags.file) << ", which takes pictures at " << input.width
            << 'x' << input.height << '\n';
  return kAllDone;
}

}  // namespace

Action declare_export(CLI::App& command) {
  const auto flags = std::make_shared<ExportFlags>();
  declare_model(command, flags->model);
  command.add_option("-o,--output", flags->file, "The .onnx file to write")->required();
  command.add_option("--for", flags->picture, "WxH: the shape of your pictures [1024x768]");
  declare_backbone(command, flags->backbone);
  command.footer("Example:\n  fovea export -o wide.onnx --for 1920x1080");
  return [flags] { return write(*flags); };
}

}  // namespace fovea::cli
