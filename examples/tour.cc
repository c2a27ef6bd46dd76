// The example of docs/cpp.md. It reads photo.jpg, photos/ and the data set study/.

#include <fovea/fovea.h>

#include <exception>
#include <iostream>

int main() try {
  const fovea::Predictor predictor;  // The bundled model.
  const fovea::Image image = fovea::Image::open("photo.jpg");
  const fovea::Prediction prediction = predictor.predict(image);
  const fovea::Map density = prediction.density();
  std::cout << "The first pixel's chance: " << density.at(0, 0) << '\n';

  const fovea::Crop crop = fovea::find_crops(prediction, image, {.shapes = {{9, 16}}}).front();
  std::cout << fovea::to_string(crop.box) << " kept " << crop.attention << '\n';
  for (const fovea::Region& spot : fovea::measure_regions(prediction)) {
    std::cout << spot.name << " has a lift of " << spot.lift << '\n';
  }

  fovea::predict_files(predictor, {"photos"}, {.folder = "out"});

  const fovea::Candidate model = fovea::Candidate::model("default", predictor);
  const fovea::Evaluation scores = fovea::evaluate({model}, fovea::Dataset::open("study"));
  std::cout << "NSS " << scores.results.front().mean.at(fovea::Metric::nss) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
