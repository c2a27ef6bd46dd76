#include "train/core/checkpoint.h"

#include "graph/weights.h"
#include "io/files.h"
#include "io/safetensors.h"
#include "networks/published.h"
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

TEST(Checkpoint, OneOfFormatVersion2OpensWhole) {
  const std::string file = FOVEA_SOURCE_DIR "/tests/stored/3/model.checkpoint";
  const Checkpoint stored = decode_checkpoint(read_file(file), file);
  EXPECT_EQ(stored.digests.at("the pictures"), "abc");
  EXPECT_EQ(stored.normalisation.value_or(Normalisation()).deviation[2], 0.25F);
  EXPECT_EQ(stored.log.size(), 1);
  EXPECT_EQ(stored.state.at("decoder.factors.core").values, (std::vector{0.5F, -1.0F}));
  EXPECT_EQ(stored.state.at("muon.velocity.decoder.factors.core").values,
            (std::vector{0.25F, 0.0F}));
}

TEST(Checkpoint, DeepnetOfFormatVersion1KeepsItsLevels) {
  Checkpoint old;
  old.state = {{"decoder.conv9.bias", {{1}, {-0.5F}}},
               {"decoder.up.weight", {{1, 1, 8, 8}, bilinear_kernel({8, 4, 2})}}};
  TensorFile file = decode_safetensors(encode_checkpoint(old));
  file.metadata[kVersionKey] = "1";
  const Checkpoint read = decode_checkpoint(encode_safetensors(file, Storage::fp32), "");
  EXPECT_NEAR(
      kClippedScale * read.state.at("decoder.conv9.bias").values[0] + deepnet().output.offset,
      (128 * -0.5 + 127) / 255, 1e-6);
}

}  // namespace
}  // namespace fovea
