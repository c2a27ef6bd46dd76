// The fused kernels against oneDNN in fp32. CTest runs this for each instruction set.
#include "backends/cpu/fused_network.h"

#include "backends/cpu/cpu_backend.h"
#include "backends/cpu/packing.h"
#include "graph/weights.h"
#include "testing/helpers.h"
#include "testing/weights.h"

namespace fovea::cpu {
namespace {

constexpr Normalisation kNormalisation{{0.5F, 0.4F, 0.3F}, {0.2F, 0.25F, 0.3F}};
constexpr Activation kSwish = Activation::hard_swish;

NodeId depthwise(Graph& g, const std::string& name, NodeId x, int kernel, int stride) {
  const int width = g.channels(x);
  return g.conv(name, x, {.channels = width, .kernel = kernel, .stride = stride, .groups = width});
}

// It has every kind of layer and of fusion, and channels that fill no panel.
Graph mobile_graph(int stem_kernel, int stem_stride) {
  Graph g;
  NodeId x =
      g.activate(kSwish, g.conv("stem", Graph::kInput,
                                {.channels = 14, .kernel = stem_kernel, .stride = stem_stride}));
  x = g.add(g.conv("p0", g.relu(depthwise(g, "d0", x, 3, 1)), {.channels = 14}), x);
  x = g.relu(depthwise(g, "d1", g.relu(g.conv("e1", x, {.channels = 30})), 3, 2));
  const NodeId fine = g.conv("p1", x, {.channels = 22});

  x = g.activate(kSwish, g.conv("e2", depthwise(g, "first", fine, 5, 1), {.channels = 72}));
  x = g.activate(kSwish, depthwise(g, "d2", x, 5, 2));
  NodeId gate = g.relu(g.conv("s1", g.apply(op::GlobalAveragePool{}, {x}), {.channels = 18}));
  gate = g.activate(Activation::hard_sigmoid, g.conv("s2", gate, {.channels = 72}));
  x = g.conv("p2", g.apply(op::Gate{}, {x, gate}), {.channels = 40});
  x = g.add(g.conv("p3", g.relu(depthwise(g, "d3", g.conv("e3", x, {.channels = 50}), 5, 1)),
                   {.channels = 40}),
            x);

  x = g.add(g.conv("strided", fine, {.channels = 40, .kernel = 3, .stride = 2}), x);

  x = g.resize_like(g.conv("top", x, {.channels = 35}), fine);
  const NodeId sum = g.relu(g.add(g.conv("lateral", fine, {.channels = 35}), x));
  x = g.add(depthwise(g, "d4", sum, 3, 1), sum);
  g.conv("logits", g.relu(g.conv("dense", x, {.channels = 20, .kernel = 3})),
         {.channels = 2, .kernel = 5});
  return g;
}

Rgb random_picture(Size size) {
  Random random(size.area());
  Rgb picture(size);
  for (std::uint8_t& value : picture.values) value = static_cast<std::uint8_t>(random.bits());
  return picture;
}

struct Reference {
  Tensor logits;
  Calibration calibration;
};

Reference run_in_fp32(Graph graph, const Weights& weights, const Rgb& picture,
                      const std::vector<NodeId>& calibrated) {
  graph.name_output(Graph::kLogits, graph.last());
  for (const NodeId map : calibrated) {
    if (map != Graph::kInput) graph.name_output(std::to_string(map), map);
  }
  const auto write = [&](std::span<float> input) { kNormalisation.apply(picture, input); };
  Outputs outputs =
      cpu_backend().compile(graph, weights, Precision::fp32, {})->run(write, picture.size, 1);
  Reference reference{outputs.extract(Graph::kLogits).mapped(), {}};
  for (const auto& [name, map] : outputs) {
    const std::size_t channels = map.shape[2];
    ChannelStatistics own{std::vector<float>(channels), std::vector<float>(channels)};
    for (std::size_t i = 0; const float value : map.values) {
      const std::size_t c = i++ % channels;
      own.abs_max[c] = std::max(own.abs_max[c], std::abs(value));
      own.mean[c] += value / static_cast<float>(map.shape[0] * map.shape[1]);
    }
    reference.calibration[std::stoi(name)] = own;
  }
  return reference;
}

TEST(FusedNetwork, AgreesWithFp32AtAnySizeAndOnAnyThreads) {
  for (const auto& [kernel, stride] : {std::pair(3, 2), {1, 1}, {7, 4}}) {
    const Graph graph = mobile_graph(kernel, stride);
    const Weights weights = test::lively_weights(graph);
    for (const Size size : {Size{1, 1}, {7, 61}, {35, 3}, {96, 64}, {263, 45}}) {
      for (const auto choose_maps : {layer_outputs, maps_to_calibrate}) {
        SCOPED_TRACE(message(kernel, " at ", size));
        const Rgb picture = random_picture(size);
        const auto [expected, calibration] =
            run_in_fp32(graph, weights, picture, choose_maps(graph));
        const FusedNetwork network(pack_network(kNormalisation, graph, weights, calibration));
        const Tensor actual = network.logits(picture, 1);
        const double peak =
            test::largest_difference(expected.values, std::vector<float>(expected.values.size()));
        EXPECT_EQ(actual.shape, expected.shape);
        EXPECT_LT(test::largest_difference(actual.values, expected.values), 0.04 * peak);
        for (const int threads : {2, 5}) EXPECT_TRUE(network.logits(picture, threads) == actual);
      }
    }
  }
}

// Its kernels are the fused network's, so it is tested with each instruction set too.
TEST(FusedNetwork, ServesAttentionInInt8) {
  constexpr int kWidth = 64;
  Graph graph(kWidth);
  const auto project = [&](const char* name) {
    return graph.conv(name, Graph::kInput, {.channels = kWidth});
  };
  const std::vector<NodeId> inputs = {project("q"), project("k"), project("v")};
  graph.apply(op::Attention{2}, inputs);
  const Weights weights = test::lively_weights(graph);
  const Calibration unused = {
      {graph.last(), {std::vector(kWidth, 1.0F), std::vector(kWidth, 0.0F)}}};
  const auto exact = cpu_backend().compile(graph, weights, Precision::fp32, {});
  const auto int8 = cpu_backend().compile(graph, weights, Precision::int8, unused);
  for (const int cells : {1, 13, 530}) {
    Random random(1);
    Tensor input{{1, cells, kWidth}, std::vector<float>(std::size_t{1} * cells * kWidth)};
    for (float& value : input.values) value = static_cast<float>(1.3 * random.normal());
    const Tensor expected = exact->run_on(input).at(Graph::kLogits);
    const Tensor actual = int8->run_on(input).at(Graph::kLogits);
    EXPECT_LT(test::largest_difference(actual.values, expected.values),
              0.05 * std::ranges::max(expected.values))
        << cells;
    EXPECT_TRUE(int8->run_on(input, 2).at(Graph::kLogits) == actual);
  }
}

// Large weights of one sign on a white picture, which without VNNI would overflow sums of 16 bits.
TEST(FusedNetwork, DoesNotSaturate) {
  Graph graph;
  depthwise(graph, "d", graph.conv("c", Graph::kInput, {.channels = 16, .kernel = 3}), 3, 1);
  Weights weights = initial_weights(graph, 1);
  for (const char* name : {"c.weight", "d.weight"}) std::ranges::fill(weights.at(name).values, 1);
  const Rgb white({5, 5}, 255);
  const auto [expected, calibration] = run_in_fp32(graph, weights, white, layer_outputs(graph));
  const Tensor actual =
      FusedNetwork(pack_network(kNormalisation, graph, weights, calibration)).logits(white, 1);
  EXPECT_LT(test::largest_difference(actual.values, expected.values),
            0.01 * std::ranges::max(expected.values));
}

TEST(FusedNetwork, LeavesOtherOperatorsToOneDnn) {
  Graph graph = mobile_graph(3, 2);
  const Rgb picture = random_picture({64, 64});
  const Weights weights = test::lively_weights(graph);
  const Calibration calibration =
      run_in_fp32(graph, weights, picture, layer_outputs(graph)).calibration;
  EXPECT_TRUE(can_pack(graph, calibration));
  EXPECT_FALSE(can_pack(graph, {}));
  graph.max_pool(graph.last(), {2, 2});
  EXPECT_FALSE(can_pack(graph, calibration));
  EXPECT_EQ(cpu_backend()
                .compile_for_pixels(kNormalisation, graph, weights, Precision::int8, calibration)
                ->logits(picture, 1)
                .shape,
            (Shape{8, 8, 2}));
}

}  // namespace
}  // namespace fovea::cpu
