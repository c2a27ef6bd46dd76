#include "imgproc/overlay.h"

#include "fovea/image.h"
#include "fovea/prediction.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(Overlay, ThePictureShowsThroughEverywhere) {
  const Prediction prediction{test::blob({40, 30}, {10.5, 20.5}, 2), {200, 150}};
  const Rgb on_black = prediction.overlay(Image::from_pixels(Rgb(prediction.size(), 0)));
  const Rgb on_white = prediction.overlay(Image::from_pixels(Rgb(prediction.size(), 255)));
  for (std::size_t i = 0; i < on_black.values.size(); ++i) {
    ASSERT_GE(on_white.values[i] - on_black.values[i], 100);
  }
  EXPECT_GT(on_black.at(52, 102, 0), on_black.at(150, 20, 0) + 100);
}

}  // namespace
}  // namespace fovea
