#include "model/perceptual_hash.h"

#include "fovea/image.h"
#include "io/files.h"
#include "model/model.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

// Stored files hold hashes, so the hash of a picture may never change by much.
TEST(PerceptualHash, AStoredModelRecognisesItsPicture) {
  const std::string file = FOVEA_SOURCE_DIR "/tests/stored/3/model.safetensors";
  const TrainingPictures pictures = decode_model(read_file(file), file).provenance.pictures;
  const auto knows = [&](const std::string& name) {
    const Image image = Image::open(FOVEA_SOURCE_DIR "/examples/" + name);
    return pictures.contains(perceptual_hash(image.rgb(kHashedSize)));
  };
  EXPECT_TRUE(knows("cat.jpg"));
  EXPECT_FALSE(knows("coffee.jpg"));
}

TEST(PerceptualHash, TellsPlainPicturesApartAndIgnoresTheirNoise) {
  Random random(1);
  const auto noisy_spot = [&](Point at) {
    Rgb picture = test::spot(at, at, 0, random).picture(kHashedSize);
    for (std::uint8_t& value : picture.values) value = value / 2 + random.below(3);
    return perceptual_hash(picture);
  };
  // In the very centre, three quarters of its coefficients are 0.
  EXPECT_TRUE(is_same_picture(noisy_spot({48, 32}), noisy_spot({48, 32})));
  EXPECT_FALSE(is_same_picture(noisy_spot({48, 32}), noisy_spot({30, 32})));
}

}  // namespace
}  // namespace fovea
