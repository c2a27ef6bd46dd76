#include "train/checkpoint.h"

#include "core/files.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(Checkpoint, OneOfFormatVersion1OpensWhole) {
  const std::string file = FOVEA_SOURCE_DIR "/tests/stored/1/model.checkpoint";
  const Checkpoint stored = decode_checkpoint(read_file(file), file);
  EXPECT_EQ(stored.settings, "seed = 1");
  EXPECT_EQ(stored.data, "12345");
  EXPECT_FALSE(stored.ended);
  ASSERT_EQ(stored.log.size(), 2);
  EXPECT_EQ(stored.log[0].loss, 2.5);
  EXPECT_EQ(stored.log[1].nss, std::vector{1.5});
  EXPECT_EQ(stored.state.at("decoder.weight").values, (std::vector{0.5F, -1.0F}));
  EXPECT_EQ(stored.state.at("adam.mean.decoder.weight").values, (std::vector{0.25F, 0.0F}));
  const Best best = stored.best.value_or(Best());
  EXPECT_EQ(best.step, 2);
  EXPECT_EQ(best.weights.at("decoder.weight").values, (std::vector{0.75F, -1.0F}));
  EXPECT_EQ(best.output.centre_bias.at(1, 0), 0.5F);
}

}  // namespace
}  // namespace fovea
