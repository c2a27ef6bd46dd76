// Writes a model as ONNX.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "fovea/raster.h"

namespace FOVEA_API fovea {

struct ExportOptions {
  std::filesystem::path file;  // It ends in .onnx.
  // The file takes one picture of this shape. Without it, the file takes a batch of any size.
  std::optional<Size> picture = {};
  std::string backbone = {};  // As in PredictorOptions.
};

// Writes a network as ONNX, from RGB in [0, 1] to a density: see docs/model-files.md. Returns the
// size at which it sees a picture of that shape, or else of 4:3. Throws Error.
Size export_onnx(const std::string& model, const ExportOptions& options);

}  // namespace FOVEA_API fovea
