// Fits a model's output stage to a study, without training its network.
#pragma once

#include <filesystem>
#include <string>

#include "fovea/dataset.h"

namespace FOVEA_API fovea {

struct AdaptOptions {
  std::filesystem::path file;  // The model file to write.
  std::string model = "default";
  std::string backbone = {};  // As in PredictorOptions.
  int threads = 0;            // 0 for every core.
};

// Scores are bits a fixation over a uniform density, as means over the pictures.
struct Adaptation {
  int pictures = 0;
  int folds = 0;
  double before = 0;
  double after = 0;  // Each picture is scored by a fit to the other folds.

  // If not, the file that is written predicts just as the model did.
  [[nodiscard]] bool helps() const { return after > before; }
};

// Fits a model's centre bias, blur and gain to a study of at least five pictures. Throws Error.
Adaptation adapt(const Dataset& study, const AdaptOptions& options);

}  // namespace FOVEA_API fovea
