#include "graph/graph.h"

#include "graph/constant_folding.h"
#include "graph/dataflow.h"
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

TEST(Graph, IsRefusedPastItsLimits) {
  Graph g;
  g.conv("wide", Graph::kInput, {.channels = 65});
  EXPECT_TRUE(test::fails_with("2^30 values", [&] { return g.sizes({4096, 4096}); }));
  while (g.nodes().size() < 5000) g.relu(g.last());
  EXPECT_TRUE(test::fails_with("5000 nodes", [&] { g.relu(g.last()); }));
}

TEST(Graph, OnlyWhatANamedOutputNeedsIsLive) {
  Graph g;
  const NodeId trunk = g.conv("trunk", Graph::kInput, {.channels = 4});
  const NodeId heads = g.name_output("heads", g.conv("heads", trunk, {.channels = 1}));
  const NodeId gaze = g.name_output("gaze", g.conv("gaze", trunk, {.channels = 1}));
  EXPECT_TRUE(Dataflow(g).is_live(heads));
  g.keep_outputs({"gaze"});
  EXPECT_FALSE(Dataflow(g).is_live(heads));
  EXPECT_TRUE(Dataflow(g).is_live(trunk));
  EXPECT_EQ(g.output("gaze"), gaze);
}

TEST(CentreBias, OfALongPageIsLevelBetweenItsEnds) {
  const Map bias = stretch_centre_bias(test::blob({9, 9}, {4.5, 4.5}, 2), {40, 400});
  EXPECT_EQ(bias.at(20, 20), bias.at(20, 380));
  EXPECT_NEAR(bias.at(20, 20), 1, 0.01);
  EXPECT_LT(bias.at(20, 0), 0.2);
  EXPECT_LT(bias.at(0, 200), 0.2);
}

}  // namespace
}  // namespace fovea
