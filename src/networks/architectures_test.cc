#include "networks/architectures.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "backends/cpu/fusion.h"
#include "graph/graph_json.h"
#include "graph/weights.h"
#include "networks/backbone.h"
#include "networks/published.h"
#include "testing/backends.h"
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
  last.conv_transpose("decoder.up", Graph::kInput, 1,
                      network.graph.nodes().back().as<op::Conv>().window, /*bias=*/false);
  const Weights weights = {{"decoder.up.weight", {{1, 1, 8, 8}, bilinear_kernel({8, 4, 2})}}};
  const auto dark = static_cast<float>((0.1 - network.output.offset) / kClippedScale);
  const Tensor logits = test::run_on_cpu(last, weights, {{6, 8, 1}, std::vector<float>(48, dark)});
  EXPECT_NEAR(std::ranges::max(test::postprocess(network.output, logits).map.values), 0.1, 0.005);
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
  const Weights small = initialise_weights(dva(), 1);
  EXPECT_NEAR(deviation(small.at("decoder.3.up1.weight")), 0.01, 1e-4);
  EXPECT_EQ(small.at("decoder.3.up1.bias").values.at(0), 0.1F);
  const std::vector<float> tent = initialise_weights(deepnet(), 1).at("decoder.up.weight").values;
  EXPECT_EQ(tent.at(3), 0.125F * 0.875F);
  const Weights he = initialise_weights(segnet(), 1);
  EXPECT_NEAR(deviation(he.at("decoder.2.2.conv.weight")), std::sqrt(2.0 / (128 * 9)), 5e-4);
  EXPECT_EQ(he.at("decoder.2.2.norm.weight").values.at(0), 1);
}

TEST(Architectures, SurviveJson) {
  for (const Architecture& architecture : architectures()) {
    const Graph graph = architecture.build({.dropout = 0.1F, .scales = {0.5}}).graph;
    const nlohmann::json stored = nlohmann::json::parse(graph_to_json(graph).dump());
    const Graph read = graph_from_json(stored);
    EXPECT_EQ(graph_to_json(read), stored) << architecture.name;
    EXPECT_EQ(read.parameters(), graph.parameters()) << architecture.name;
  }
}

// The published counts, less the classifiers.
TEST(Backbones, HaveThePublishedParameterCountsAndStrides) {
  for (const auto& [backbone, count] : {std::pair{&resnet18, 11'176'512},
                                        {&resnet50, 23'508'032},
                                        {&mobilenet_v3_large, 2'971'952}}) {
    Graph g;
    const Features features = backbone(g);
    const std::vector<Size> sizes = g.sizes({320, 256});
    EXPECT_EQ(g.learned_parameter_count(), count) << count;
    EXPECT_EQ(sizes[features.stride8], (Size{40, 32})) << count;
    EXPECT_EQ(sizes[features.stride16], (Size{20, 16})) << count;
    EXPECT_EQ(sizes[features.stride32], (Size{10, 8})) << count;
  }
}

TEST(Fusion, LeavesNoActivationAddOrDropoutOnItsOwn) {
  for (const char* backbone : {"resnet18", "mobilenetv3_large_100"}) {
    const Graph graph = build_network(backbone, {.dropout = 0.1F}).graph;
    for (const cpu::FusedStep& step : cpu::fuse(graph)) {
      const Node& head = graph.nodes()[step.head];
      EXPECT_FALSE((head.is<op::Activate, op::Add, op::Dropout>())) << step.head;
    }
  }
}

}  // namespace
}  // namespace fovea
