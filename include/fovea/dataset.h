// Data sets of pictures and recorded gaze: opening, drawing and splitting them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/fixation.h"
#include "fovea/prediction.h"
#include "fovea/raster.h"

namespace FOVEA_API fovea {

// A picture, and where people looked in it.
struct Stimulus {
  std::string name;  // The file's stem, or its whole name if two files share a stem.
  std::filesystem::path image;
  Size size;
  std::vector<Point> fixations = {};  // All inside the picture.
  std::vector<int> observers = {};  // For each fixation, an index into Dataset::observers. Or none.
  std::filesystem::path map = {};   // If the ground truth is maps.

  [[nodiscard]] bool has_gaze() const { return !fixations.empty() || !map.empty(); }
};

// What the metrics on maps compare with: blurred fixations, or the files in maps/.
enum class GroundTruth : std::uint8_t { fixations, maps };

std::string_view to_string(GroundTruth truth);
GroundTruth parse_ground_truth(std::string_view name);  // Throws Error for an unknown name.

// A folder in fovea's layout: see docs/data.md. Pictures stay on disk.
struct Dataset {
  static constexpr double kWidestSigma = 10'000;

  std::filesystem::path folder;
  std::string name;
  std::optional<double> sigma_px;      // The Gaussian that turns fixations into a map.
  std::vector<Stimulus> stimuli;       // By file name.
  std::vector<std::string> observers;  // Empty if the set does not tell them apart.
  std::size_t dropped_fixations = 0;   // Those that fell outside their picture.
  std::vector<std::string> notes;      // What was left out, for the user to see.
  GroundTruth ground_truth = GroundTruth::fixations;

  // Throws Error, with the file and line, for anything that might be misread. By default the ground
  // truth is the fixations, if there are any.
  static Dataset open(const std::filesystem::path& folder, std::optional<GroundTruth> truth = {});

  // Throws Error for a set of pictures alone, such as MIT300, and for gaze that cannot be scored.
  void require_gaze() const;
  [[nodiscard]] std::vector<const Stimulus*> with_gaze() const;
  [[nodiscard]] std::size_t fixations() const;
};

// For each stimulus, its scanpaths: by their onsets, or without those in the order of the rows.
// Throws Error for a set with no observers.
std::vector<std::vector<Scanpath>> read_scanpaths(const Dataset& data);

// A blur for gaze whose geometry is not known: MIT1003's, in proportion to the longer side.
double default_sigma(Size picture);

// The gaze on a stimulus that has some, as a density: its map, or its fixations blurred.
Prediction recorded_gaze(const Stimulus& stimulus, std::optional<double> sigma_px);

struct GazeMapOptions {
  std::filesystem::path folder;
  int threads = 0;  // 0 for every core.
  // Called as pictures finish, by one thread at a time.
  std::function<void(std::size_t done, std::size_t total)> on_progress = {};
  bool overwrite = false;  // As in BatchOptions.
};

// Writes FOLDER/map/NAME.png and FOLDER/overlay/NAME.jpg for each stimulus with gaze, and returns
// their number.
std::size_t write_gaze_maps(const Dataset& data, const GazeMapOptions& options);

struct SplitOptions {
  std::filesystem::path folder;  // It does not exist yet, or is empty.
  int folds = 5;
  std::uint64_t seed = 0;
};

// Writes the data sets FOLDER/foldK/train and FOLDER/foldK/val, for K from 1. Each picture with
// gaze is in exactly one `val`. Returns the number of pictures in each `val`.
std::vector<std::size_t> split_dataset(const Dataset& data, const SplitOptions& options);

}  // namespace FOVEA_API fovea
