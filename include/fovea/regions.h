// Regions from a file, and their attention on each screen of a long page.
#pragma once

#include <filesystem>
#include <vector>

#include "fovea/attention.h"
#include "fovea/predictor.h"

namespace FOVEA_API fovea {

// A table or a JSON list of name, x, y, width, height and perhaps image. Throws Error.
std::vector<NamedBox> read_regions(const std::filesystem::path& file);

// What a window shows of a page.
struct Screen {
  Box box;
  double attention = 0;  // Its probability under the whole page's density.
  // As much of each as shows, in the page's coordinates. Their attention is within this screen, as
  // if it were a screenshot.
  std::vector<Region> regions;
};

// From the top down. The last one ends with the page. Throws Error.
std::vector<Screen> measure_screens(const Predictor& predictor, const Image& page,
                                    const Prediction& whole, Size viewport,
                                    const std::vector<NamedBox>& boxes,
                                    const PredictOptions& options = {});

}  // namespace FOVEA_API fovea
