#include "model/perceptual_hash.h"

#include "imgproc/resample.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(PerceptualHash, TellsPlainPicturesApartAndIgnoresTheirNoise) {
  Random random(1);
  const auto noisy_spot = [&](Point at) {
    const Map light = resize(test::blob({96, 64}, at, 4), kHashedSize, Interpolation::linear);
    Rgb picture(kHashedSize);
    for (std::size_t i = 0; i < picture.values.size(); ++i)
      picture.values[i] = static_cast<std::uint8_t>(127 * light.values[i / 3]) + random.below(3);
    return perceptual_hash(picture);
  };
  // In the very centre, three quarters of its coefficients are 0.
  EXPECT_TRUE(is_same_picture(noisy_spot({48, 32}), noisy_spot({48, 32})));
  EXPECT_FALSE(is_same_picture(noisy_spot({48, 32}), noisy_spot({30, 32})));
}

}  // namespace
}  // namespace fovea
