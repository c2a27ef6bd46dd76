#include "models/network.h"

#include <numeric>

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
}

TEST(PublishedNetworks, EveryBranchEndsAtTheInputsSize) {
  for (const auto& [network, branches] :
       {std::pair(vgg16_fusion(), 5), std::pair(segnet(), 0), std::pair(dva(), 3)}) {
    const std::vector<Size> sizes = network.graph.sizes(kPublishedInput);
    EXPECT_EQ(sizes.back(), kPublishedInput);
    EXPECT_EQ(network.branches.size(), branches);
    for (const NodeId branch : network.branches) EXPECT_EQ(sizes[branch], kPublishedInput);
  }
}

TEST(PublishedNetworks, StartAsTheirAuthorsSay) {
  const Weights small = starting_weights(dva(), 1);
  EXPECT_NEAR(deviation(small.at("decoder.3.up1.weight")), 0.01, 1e-4);
  EXPECT_EQ(small.at("decoder.3.up1.bias").values.at(0), 0.1F);
  const Weights he = starting_weights(segnet(), 1);
  EXPECT_NEAR(deviation(he.at("decoder.2.2.conv.weight")), std::sqrt(2.0 / (128 * 9)), 5e-4);
  EXPECT_EQ(he.at("decoder.2.2.norm.weight").values.at(0), 1);
}

}  // namespace
}  // namespace fovea
