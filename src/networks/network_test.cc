#include "networks/network.h"

#include <numeric>

#include "backends/cpu/cpu_backend.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

double deviation(const Tensor& tensor) {
  const std::vector<float>& v = tensor.values;
  return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0) /
                   static_cast<double>(v.size()));
}

TEST(PublishedNetworks, HaveTheirExactParameterCounts) {
  EXPECT_EQ(vgg16_fusion().graph.learned_parameter_count(), 25'244'810);
  EXPECT_EQ(segnet().graph.learned_parameter_count(), 29'444'166);
  EXPECT_EQ(dva().graph.learned_parameter_count(), 25'072'735);
  EXPECT_EQ(shallownet().graph.learned_parameter_count(), 64'392'512);
  EXPECT_EQ(deepnet().graph.learned_parameter_count(), 25'806'209);
  EXPECT_EQ(mr_cnn().graph.learned_parameter_count(), 5'337'921);
}

TEST(PublishedNetworks, EveryBranchEndsAtTheInputsSize) {
  for (const auto& [network, branches] :
       {std::pair(vgg16_fusion(), 5), std::pair(segnet(), 0), std::pair(dva(), 3)}) {
    const std::vector<Size> sizes = network.graph.sizes(kVgg16Input);
    EXPECT_EQ(sizes.back(), kVgg16Input);
    EXPECT_EQ(network.branches.size(), branches);
    for (const NodeId branch : network.branches) EXPECT_EQ(sizes[branch], kVgg16Input);
  }
}

TEST(PublishedNetworks, PansGiveTheirPapersSizes) {
  EXPECT_EQ(shallownet().graph.sizes({96, 96}).back(), (Size{48, 48}));
  EXPECT_EQ(deepnet().graph.sizes({320, 240}).back(), (Size{320, 240}));
}

TEST(PublishedNetworks, DeepnetsMapIsNoLighterAtItsRim) {
  const Network network = deepnet();
  // The last layer alone, on an even and dark map.
  Graph last(1);
  last.deconv("decoder.up", Graph::kInput, 1, network.graph.nodes().back().window, /*bias=*/false);
  const Weights weights = {{"decoder.up.weight", {{1, 1, 8, 8}, bilinear_kernel({8, 4, 2})}}};
  const auto dark = static_cast<float>((0.1 - network.output.offset) / kClippedScale);
  const Tensor logits = OneDnnInterpreter(last, weights, Precision::fp32)
                            .run(std::vector<float>(48, dark), {8, 6}, 1);
  EXPECT_NEAR(std::ranges::max(network.output.read(logits).map.values), 0.1, 0.005);
}

TEST(Patches, SpanFromTwentyOneBeforeAPlaceAndRepeatTheEdge) {
  const Patches patches{.scales = {100}, .side = 42, .grid = 50};
  Rgb picture({100, 100});
  for (int y = 0; y < 100; ++y) {
    for (int x = 0; x < 100; ++x) picture.at(x, y) = static_cast<std::uint8_t>(x + y);
  }
  const Rgb patch = patches.mosaic({&picture, 1}, {0.5, 0.1}, 1);
  EXPECT_EQ(patch.at(21, 21), 50 + 10);
  EXPECT_EQ(patch.at(0, 0), 29 + 0);
  EXPECT_EQ(patch.at(41, 41), 70 + 30);
}

TEST(PublishedNetworks, StartAsTheirAuthorsSay) {
  const Weights small = starting_weights(dva(), 1);
  EXPECT_NEAR(deviation(small.at("decoder.3.up1.weight")), 0.01, 1e-4);
  EXPECT_EQ(small.at("decoder.3.up1.bias").values.at(0), 0.1F);
  const std::vector<float> tent = starting_weights(deepnet(), 1).at("decoder.up.weight").values;
  EXPECT_EQ(tent.at(3), 0.125F * 0.875F);
  const Weights he = starting_weights(segnet(), 1);
  EXPECT_NEAR(deviation(he.at("decoder.2.2.conv.weight")), std::sqrt(2.0 / (128 * 9)), 5e-4);
  EXPECT_EQ(he.at("decoder.2.2.norm.weight").values.at(0), 1);
}

}  // namespace
}  // namespace fovea
