#include "graph/graph.h"

#include <nlohmann/json.hpp>

#include "backends/cpu/arena.h"
#include "backends/cpu/fusion.h"
#include "graph/graph_json.h"
#include "networks/backbone.h"
#include "networks/network.h"
#include "networks/pyramid.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(Graph, RefusesNodesThatDoNotFit) {
  Graph g;
  const NodeId wide = g.conv("wide", Graph::kInput, {.channels = 8});
  const NodeId small = g.conv("small", wide, {.channels = 8, .stride = 2});
  EXPECT_TRUE(test::fails_with("different widths", [&] { g.add(wide, Graph::kInput); }));
  EXPECT_TRUE(test::fails_with("groups", [&] { g.conv("c", wide, {.channels = 8, .groups = 3}); }));
  EXPECT_TRUE(test::fails_with("a node with other weights",
                               [&] { g.conv("wide", wide, {.channels = 1}); }));
  EXPECT_TRUE(test::fails_with("does not come before", [&] { g.relu(99); }));
  g.add(wide, small);
  EXPECT_TRUE(test::fails_with("different sizes", [&] { static_cast<void>(g.sizes({8, 8})); }));
}

TEST(Graph, SurvivesJson) {
  for (const Graph& graph :
       {pyramid_network({.backbone = "resnet18", .dropout = 0.1F}),
        pyramid_network({.backbone = "mobilenetv3_large_100"}), vgg16_fusion().graph,
        segnet().graph, dva().graph, shallownet().graph, deepnet().graph, mr_cnn().graph}) {
    EXPECT_TRUE(graph_from_json(nlohmann::json::parse(graph_to_json(graph).dump())) == graph);
  }
}

// The published counts, less the classifiers.
TEST(Backbones, HaveThePublishedParameterCountsAndStrides) {
  for (const auto& [name, count] : {std::pair{"resnet18", 11'176'512},
                                    {"resnet50", 23'508'032},
                                    {"mobilenetv3_large_100", 2'971'952}}) {
    Graph g;
    const Features features = add_backbone(g, name);
    const std::vector<Size> sizes = g.sizes({320, 256});
    EXPECT_EQ(g.learned_parameter_count(), count) << name;
    EXPECT_EQ(sizes[features.stride8], (Size{40, 32})) << name;
    EXPECT_EQ(sizes[features.stride16], (Size{20, 16})) << name;
    EXPECT_EQ(sizes[features.stride32], (Size{10, 8})) << name;
  }
}

TEST(Fusion, LeavesNoActivationAddOrDropoutOnItsOwn) {
  for (const char* backbone : {"resnet18", "mobilenetv3_large_100"}) {
    const Graph graph = pyramid_network({.backbone = backbone, .dropout = 0.1F});
    for (const FusedStep& step : fuse(graph)) {
      const Op op = graph.nodes()[step.head].op;
      EXPECT_TRUE(op != Op::activation && op != Op::add && op != Op::dropout) << step.head;
    }
  }
}

TEST(Arena, ReusesOnlyTheRoomThatWasReleased) {
  Arena arena;
  const std::size_t first = arena.take(1000);
  const std::size_t second = arena.take(1000);
  EXPECT_GE(second, first + 1000);
  arena.release(first);
  EXPECT_GE(arena.take(2000), second + 1000);
  EXPECT_EQ(arena.take(500), first);
}

TEST(Graph, IsRefusedPastItsLimits) {
  Graph g;
  g.conv("wide", Graph::kInput, {.channels = 65});
  EXPECT_TRUE(test::fails_with("2^30 values", [&] { return g.sizes({4096, 4096}); }));
  while (g.nodes().size() < 5000) g.relu(g.output());
  EXPECT_TRUE(test::fails_with("5000 nodes", [&] { g.relu(g.output()); }));
}

}  // namespace
}  // namespace fovea
