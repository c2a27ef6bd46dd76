// A prediction with its crops and regions, in one call.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fovea/crop.h"
#include "fovea/regions.h"

namespace FOVEA_API fovea {

// What to derive from a picture's prediction, beside its focus.
struct Questions {
  std::optional<CropOptions> crop = {};
  std::optional<RegionOptions> regions = {};

  // Throws Error if a box does not suit this picture.
  void check(const std::filesystem::path& picture, Size size) const;
};

struct Analysis {
  Size size;
  Point focus;
  std::vector<Crop> crops = {};
  std::vector<Region> regions = {};
  std::vector<Screen> screens = {};
  bool has_more_frames = false;  // Or pages, than were used.
  std::vector<Head> heads = {};

  [[nodiscard]] std::string note() const;  // What the user should know, or empty.
};

struct Analysed {
  Prediction prediction;
  Analysis analysis;
};

// What the commands, the server and Python do with one picture. `name` chooses its regions.
Analysed analyse(const Predictor& predictor, const Image& image, const std::filesystem::path& name,
                 const Questions& questions, const PredictOptions& options = {});

}  // namespace FOVEA_API fovea
