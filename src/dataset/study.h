#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/numbering.h"
#include "fovea/import.h"
#include "fovea/raster.h"

namespace fovea {

struct Fixation {
  Point point;                         // In the picture's pixels, and maybe outside it.
  int observer = -1;                   // In Study::observers.
  int trial = -1;                      // In Study::trials.
  std::optional<float> onset_ms = {};  // From the trial's start.
  std::optional<float> duration_ms = {};
  bool first = false;  // Known to be the first of its trial.
};

// A data set on its way to fovea's layout, with all that the layout can hold.
struct Study {
  struct Picture {
    std::filesystem::path file;
    std::string name;  // Its file's name in the data set.
    Size size;
    std::vector<Fixation> fixations = {};
    std::filesystem::path map = {};
    bool as_stored = false;  // The fixations ignore its EXIF orientation.
  };

  std::string format;
  std::string name = {};
  std::string split = {};  // The folder that it goes into, if it is one of several.
  std::optional<double> sigma_px = {};
  double picture_px_per_screen_px = 1;
  std::vector<Picture> pictures = {};
  Numbering observers = {};
  Numbering trials = {};

  Tally dropped = {};
  Tally other_rows = {};
  std::vector<std::string> notes = {};

  void note(const std::string& text);  // Unless it is there already.
};

// Writes some of a study's pictures as a data set, into a folder that nobody is reading.
void write_dataset(const Study& study, std::span<const Study::Picture* const> pictures,
                   const std::filesystem::path& folder);

}  // namespace fovea
