// A data set in memory, as importing and splitting build it, and its writer.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <map>
#include "dataset/name_table.h"
#include "fovea/fixation.h"
#include "fovea/raster.h"

namespace fovea {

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
  NameTable observers = {};
  NameTable trials = {};

  std::map<std::string, std::size_t> dropped = {};
  std::map<std::string, std::size_t> other_rows = {};
  std::vector<std::string> notes = {};

  void note(const std::string& text);  // Unless it is there already.
};

// Writes some of a study's pictures as a data set, into a folder that nobody is reading.
void write_dataset(const Study& study, std::span<const Study::Picture* const> pictures,
                   const std::filesystem::path& folder);

}  // namespace fovea
