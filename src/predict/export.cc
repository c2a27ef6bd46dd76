#include "fovea/export.h"

#include <utility>

#include "base/fail.h"
#include "inference/onnx_export.h"
#include "io/files.h"
#include "predict/registry.h"

namespace fovea {

Size export_onnx(const std::string& model, const ExportOptions& options) {
  check_output_name(options.file, ".onnx");
  if (options.picture.width < 1 || options.picture.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", options.picture,
         ". Give a positive size.");
  }
  Model loaded = load_model(model, options.backbone);
  if (!loaded.method.empty()) {
    fail(ErrorCode::invalid_argument, model,
         ": is a classical method, and only networks can be exported. Give default or best.");
  }
  const Size size = loaded.input.size_for(options.picture);
  if (loaded.input.needs_tiling(size)) {
    fail(ErrorCode::invalid_argument, "a picture of ", options.picture,
         " is read in tiles, which the file cannot hold. Give the shape of one screen of it.");
  }
  write_file(options.file, encode_onnx(std::move(loaded), size), Durability::machine);
  return size;
}

}  // namespace fovea
