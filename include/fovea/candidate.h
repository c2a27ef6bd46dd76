// What evaluate() scores: a model, stored maps, or a function of one's own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "fovea/dataset.h"
#include "fovea/predictor.h"
#include "fovea/raster.h"

namespace FOVEA_API fovea {

// What stored files hold.
enum class Stored : std::uint8_t { maps, densities, log_densities };

struct Estimate {
  Field map;  // Of any size and scale, and finite. A density is not negative.
  // A mask of the candidate's own, at the picture's size, for the metrics on masks. Not 0 is
  // salient.
  std::optional<Grey> mask = {};
};

// Something to score: a map for each picture.
struct Candidate {
  std::string name;
  // A density is turned into the right map for each metric. A plain map is scored as it is.
  bool is_density = false;
  std::function<Estimate(const Stimulus&)> estimate;  // Called by several threads at once.
  std::string description = {};                       // For the tables to print.
  // Whether it learned from the picture, if that can be told. Also called by several threads.
  std::function<bool(const Stimulus&)> has_seen = {};
  bool records_all_pictures = true;  // If not, it may have seen more than has_seen() says.

  static Candidate model(std::string name, Predictor predictor);

  // `path` is a folder with a picture or an .npy file named after each stimulus, or one such file
  // for them all. Throws Error if one is missing.
  static Candidate stored(const std::filesystem::path& path, Stored kind, const Dataset& data);
};

}  // namespace FOVEA_API fovea
