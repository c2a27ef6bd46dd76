// The C++ side of interfaces.py. For each line `FEATURE PICTURE OPTION...` that it reads, it does
// the work through the public API, and prints the size of the result.

#include <fovea/fovea.h>

#include <cstddef>
#include <exception>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

std::size_t answer(const fovea::Predictor& predictor, std::istringstream request) {
  std::string feature;
  std::string word;
  request >> feature >> word;
  const fovea::Image image = fovea::Image::open(word);
  const fovea::Prediction prediction = predictor.predict(image);

  if (feature == "map") return fovea::encode_png(prediction.heat_map()).size();
  if (feature == "thumbnail" && request >> word) {
    const auto shape = fovea::CropShape::size(word);
    const fovea::Crop crop = fovea::find_crops(prediction, image, {.shapes = {shape}}).front();
    return fovea::encode_crop(image, crop, shape, fovea::FileFormat::jpeg).size();
  }
  if (feature == "regions") {
    std::vector<fovea::NamedBox> boxes;
    while (request >> word) boxes.push_back(fovea::NamedBox::parse(word));
    return fovea::measure_regions(prediction, boxes).size();
  }
  throw std::invalid_argument("Not a request: " + request.str());
}

}  // namespace

int main() try {
  const fovea::Predictor predictor;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << answer(predictor, std::istringstream(line)) << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
