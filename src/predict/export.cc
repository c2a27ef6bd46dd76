#include "fovea/export.h"

#include <utility>

#include "base/fail.h"
#include "inference/onnx_export.h"
#include "io/files.h"
#include "predict/registry.h"

namespace fovea {

Size export_onnx(const std::string& model, const ExportOptions& options) {
  check_output_name(options.file, ".onnx");
  const Size picture = options.picture.value_or(Size{1024, 768});
  if (picture.width < 1 || picture.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", picture, ". Give a positive size.");
  }
  Model loaded = load_model(model, options.backbone);
  if (!loaded.method.empty()) {
    fail(ErrorCode::invalid_argument, model,
         ": is a classical method, and only networks can be exported. Give default or best.");
  }
  const Size size = loaded.input.size_for(picture);
  if (loaded.input.needs_tiling(size)) {
    fail(ErrorCode::invalid_argument, "a picture of ", picture,
         " is read in tiles, which the file cannot hold. Give the shape of one screen of it.");
  }
  const auto input = options.picture.transform([&](Size) { return size; });
  write_file(options.file, encode_onnx(std::move(loaded), input), Durability::machine);
  return size;
}

}  // namespace fovea
