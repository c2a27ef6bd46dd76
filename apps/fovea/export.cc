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
  std::string picture;
  std::string backbone;
};

int write(const ExportFlags& flags) {
  ExportOptions options{.file = flags.file, .backbone = flags.backbone};
  if (!flags.picture.empty()) options.picture = parse_size(flags.picture);
  const auto [width, height] = export_onnx(flags.model, options);
  std::cout << "Wrote " << printable(flags.file) << ", which takes pictures "
            << (options.picture ? "at " : "of any size, and sees one of 4:3 at ") << width << 'x'
            << height << '\n';
  return kAllDone;
}

}  // namespace

Action declare_export(CLI::App& command) {
  const auto flags = std::make_shared<ExportFlags>();
  declare_model(command, flags->model);
  command.add_option("-o,--output", flags->file, "The .onnx file to write")->required();
  command.add_option("--for", flags->picture,
                     "WxH: a static file, for one picture of this shape [any number, of any size]");
  declare_backbone(command, flags->backbone);
  command.footer("Example:\n  fovea export -o fovea.onnx");
  return [flags] { return write(*flags); };
}

}  // namespace fovea::cli
