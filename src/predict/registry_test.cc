#include "predict/registry.h"

#include <nlohmann/json.hpp>
#include "fovea/image.h"
#include "graph/graph_json.h"
#include "io/files.h"
#include "predict/bundled.h"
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

TEST(Tiles, AStripAFewPixelsAcrossCostsNoMoreThanAFewPhotographs) {
  for (const char* model : {"default", "best"}) {
    const InputStage input = decode_model(bundled_model(model), model).input;
    const std::size_t photograph = input.size_for({800, 600}).area();
    EXPECT_LT(input.size_for({1, 30}).area(), photograph) << model;
    EXPECT_LT(input.size_for({1, 6000}).area(), 6 * photograph) << model;
  }
}

TEST(ShippedModels, AreWrittenAgainWithTheGraphThatTheyHad) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(FOVEA_SOURCE_DIR "/models")) {
    if (entry.path().extension() != ".safetensors") continue;
    const std::string stored = decode_safetensors(read_file(entry)).metadata["graph"];
    if (stored.empty()) continue;
    ++count;
    EXPECT_EQ(graph_to_json(graph_from_json(parse_model_json(stored))).dump(), stored) << entry;
  }
  EXPECT_EQ(count, 8);
}

}  // namespace
}  // namespace fovea
