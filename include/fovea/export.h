// Writes a model as ONNX.
#pragma once

#include <filesystem>
#include <string>

#include "fovea/raster.h"

namespace FOVEA_API fovea {

struct ExportOptions {
  std::filesystem::path file;  // It ends in .onnx.
  Size picture = {1024, 768};  // The file is for pictures of this shape.
  std::string backbone = {};   // As in PredictorOptions.
};

// Writes a network as ONNX, from RGB in [0, 1] to a density: see docs/model-files.md. Returns the
// size that pictures must be stretched to. Throws Error.
Size export_onnx(const std::string& model, const ExportOptions& options);

}  // namespace FOVEA_API fovea
