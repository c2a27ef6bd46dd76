// Says where people will look in a picture, and saves the heat map.

#include <fovea/fovea.h>

#include <exception>
#include <fstream>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "Usage: example-heat-map PICTURE MAP.png\n";
    return 2;
  }
  const fovea::Predictor predictor;
  const fovea::Prediction prediction = predictor.predict(fovea::Image::open(argv[1]));

  const fovea::Point focus = prediction.focus();
  std::cout << "People look most at " << focus.x << ", " << focus.y << '\n';

  std::ofstream map(argv[2], std::ios::binary);
  map << fovea::encode_png(prediction.heat_map()) << std::flush;
  return map ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
