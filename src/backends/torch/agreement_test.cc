#include <ATen/ops/batch_norm.h>
#include <ATen/ops/conv2d.h>

#include <string>
#include <vector>

#include "backends/cpu/cpu_backend.h"
#include "backends/onnx/onnx_writer.h"
#include "backends/torch/torch_backend.h"
#include "backends/torch/torch_ops.h"
#include "base/parallel.h"
#include "graph/low_rank.h"
#include "graph/weights.h"
#include "networks/architectures.h"
#include "testing/backends.h"
#include "testing/helpers.h"
#include "testing/onnx_runtime.h"
#include "testing/weights.h"

namespace fovea {
namespace {

using test::lively_weights;
using Values = std::vector<float>;

// [height, width, channels]
Tensor noise(Size size, int channels) {
  Random random(7);
  Tensor tensor{{size.height, size.width, channels}, Values(size.area() * channels)};
  // Multiples of 1/32 are exact in bf16, so both precisions find the same maximum in a window.
  for (float& value : tensor.values) value = static_cast<float>(random.below(257)) / 32 - 4;
  return tensor;
}

at::Tensor as_batch(const Tensor& input) { return to_torch(input).permute({2, 0, 1}).unsqueeze(0); }

Tensor on_torch(const Graph& graph, const Weights& weights, const Tensor& input,
                const char* output = Graph::kLogits) {
  return torch_backend().compile(graph, weights, Precision::fp32, {})->run_on(input).at(output);
}

Tensor on_onnx_runtime(const Graph& graph, const Weights& weights, const Tensor& input,
                       const char* output = Graph::kLogits) {
  const Tensor batch = from_torch(as_batch(input));
  const Size size{static_cast<int>(input.shape[1]), static_cast<int>(input.shape[0])};
  OnnxFile file;
  file.input("in", {batch.shape.begin(), batch.shape.end()});
  const OnnxMap out = write_in_onnx(graph, weights, {"in", size}, file).at(output);
  file.output("out", out.name, {1, graph.channels(graph.output(output)), "rows", "columns"});
  return from_torch(
      to_torch(test::run_in_onnx_runtime(file.bytes(""), batch))[0].permute({1, 2, 0}));
}

Calibration calibrated_on(const Graph& graph, const Weights& weights, const Tensor& input) {
  return calibrate_in_torch(graph, to_torch(weights), layer_outputs(graph), 1,
                            [&](int) { return as_batch(input); });
}

void expect_agreement(const Graph& graph, Precision precision, Size size) {
  const Weights weights = lively_weights(graph);
  const Tensor input = noise(size, graph.channels(Graph::kInput));
  const Tensor expected = on_torch(graph, weights, input);
  const double scale = test::largest_difference(expected.values, Values(expected.values.size()));
  ASSERT_GT(scale, 0.01);
  const auto expect_near = [&](const Tensor& actual) {
    EXPECT_EQ(actual.shape, expected.shape);
    EXPECT_LT(test::largest_difference(actual.values, expected.values),
              scale * (precision == Precision::fp32 ? 1e-4 : 0.04));
  };
  const Calibration calibration =
      precision == Precision::int8 ? calibrated_on(graph, weights, input) : Calibration();
  const auto compiled = cpu_backend().compile(graph, weights, precision, calibration);
  for (const int threads : {1, 2}) expect_near(compiled->run_on(input, threads).at(Graph::kLogits));
  if (precision == Precision::fp32) expect_near(on_onnx_runtime(graph, weights, input));
}

constexpr NodeId kIn = Graph::kInput;

struct Case {
  const char* name;
  void (*build)(Graph& g);
};

void PrintTo(const Case& c, std::ostream* out) { *out << c.name; }  // NOLINT(*-identifier-naming)

template <Activation Function>
void activation_alone_and_fused(Graph& g) {
  g.activate(Function, g.conv("c", g.activate(Function, kIn), {.channels = 20}));
}

constexpr auto kCases = std::to_array<Case>({
    {"conv1x1", [](Graph& g) { g.conv("c", kIn, {.channels = 17}); }},
    {"conv3x3", [](Graph& g) { g.conv("c", kIn, {.channels = 1, .kernel = 3}); }},
    {"conv_strided", [](Graph& g) { g.conv("c", kIn, {.channels = 8, .kernel = 7, .stride = 2}); }},
    {"conv_grouped", [](Graph& g) { g.conv("c", kIn, {.channels = 6, .kernel = 3, .groups = 2}); }},
    {"conv_depthwise",
     [](Graph& g) { g.conv("c", kIn, {.channels = 12, .kernel = 5, .stride = 2, .groups = 12}); }},
    {"batch_norm", [](Graph& g) { g.conv("c", kIn, {.channels = 8, .kernel = 3, .norm = "n"}); }},
    {"relu", activation_alone_and_fused<Activation::relu>},
    {"hard_swish", activation_alone_and_fused<Activation::hard_swish>},
    {"hard_sigmoid", activation_alone_and_fused<Activation::hard_sigmoid>},
    {"gelu", activation_alone_and_fused<Activation::gelu>},
    {"max_pool", [](Graph& g) { g.max_pool(kIn, {3, 2, 1}); }},
    {"add", [](Graph& g) { g.add(kIn, g.relu(kIn)); }},
    {"add_fused", [](Graph& g) { g.relu(g.add(kIn, g.conv("c", kIn, {.channels = 12}))); }},
    {"add_to_itself",
     [](Graph& g) {
       const NodeId x = g.conv("c", kIn, {.channels = 12});
       g.add(x, x);
     }},
    {"add_of_two_convs",
     [](Graph& g) {
       const NodeId first = g.conv("a", kIn, {.channels = 12});
       g.add(first, g.conv("b", kIn, {.channels = 12}));
     }},
    {"map_read_twice",
     [](Graph& g) {
       const NodeId x = g.conv("c", kIn, {.channels = 12});
       g.add(g.relu(x), x);
     }},
    {"global_average_pool", [](Graph& g) { g.apply(op::GlobalAveragePool{}, {g.relu(kIn)}); }},
    {"gate", [](Graph& g) { g.apply(op::Gate{}, {kIn, g.apply(op::GlobalAveragePool{}, {g.relu(kIn)})}); }},
    {"resize_like", [](Graph& g) { g.resize_like(g.max_pool(kIn, {3, 2, 1}), kIn); }},
    {"conv_transpose", [](Graph& g) { g.relu(g.conv_transpose("d", kIn, 5, {4, 2, 1})); }},
    {"conv_transpose_chain",
     [](Graph& g) {
       const NodeId x = g.relu(g.conv_transpose("a", g.relu(g.conv("c", kIn, {.channels = 20})), 18, {4, 2, 1}));
       const NodeId y = g.activate(Activation::hard_swish, g.conv_transpose("b", x, 17, {4, 2, 1}));
       g.conv("d", y, {.channels = 2});
     }},
    {"conv_transpose_unpadded", [](Graph& g) { g.conv_transpose("d", kIn, 3, {3, 3, 0}); }},
    {"conv_transpose_wide", [](Graph& g) { g.conv_transpose("d", kIn, 1, {8, 4, 2}); }},
    // The ReLU makes ties, and the odd width leaves a column that no window covers.
    {"unpool",
     [](Graph& g) {
       const NodeId source = g.relu(kIn);
       g.apply(op::MaxUnpool{2}, {g.conv("c", g.max_pool(source, {2, 2, 0}), {.channels = 12}), source});
     }},
    {"concat", [](Graph& g) { g.concat({kIn, g.conv("c", kIn, {.channels = 5}), g.relu(kIn)}); }},
    {"mean", [](Graph& g) { g.mean({g.conv("c", kIn, {.channels = 12}), g.relu(kIn), kIn}); }},
    {"mean_within", [](Graph& g) { g.relu(g.mean({g.conv("c", kIn, {.channels = 12}), kIn})); }},
    {"conv_dilated", [](Graph& g) { g.conv("c", kIn, {8, 3, 3, /*padding=*/0, /*dilation=*/4}); }},
    {"conv_shared",
     [](Graph& g) { g.conv("c", g.conv("c", kIn, {.channels = 12}), {.channels = 12}); }},
    {"fully_connected",
     [](Graph& g) {
       g.conv("c", g.apply(op::Crop{0, 14}, {kIn}), {.channels = 500, .kernel = 14, .padding = 0});
     }},
    {"max_pool_ceil", [](Graph& g) { g.max_pool(kIn, {.kernel = 3, .stride = 2, .ceil = true}); }},
    {"max_pool_dilated", [](Graph& g) { g.max_pool(kIn, {.kernel = 2, .dilation = 4}); }},
    {"max_pool_dilated_between_convs",
     [](Graph& g) {
       constexpr Window kPool = {.kernel = 2, .dilation = 2};
       const NodeId with_signs = g.max_pool(g.conv("a", kIn, {.channels = 20}), kPool);
       const NodeId without = g.max_pool(g.relu(g.conv("b", with_signs, {.channels = 20})), kPool);
       g.conv("c", without, {.channels = 3});
     }},
    {"response_norm", [](Graph& g) { g.apply(op::LocalResponseNorm{}, {kIn}); }},
    {"maxout", [](Graph& g) { g.apply(op::Maxout{}, {kIn}); }},
    {"depth_to_space", [](Graph& g) { g.apply(op::DepthToSpace{3}, {g.conv("c", kIn, {.channels = 9})}); }},
    {"crop", [](Graph& g) { g.apply(op::Crop{5, 11}, {kIn}); }},
    {"conv_scaled", [](Graph& g) { g.conv("c", kIn, {.channels = 8, .norm = "n", .layer_scale = "s"}); }},
    {"downsample", [](Graph& g) { g.apply(op::Downsample{0.6F}, {kIn}); }},
    {"tokens_shrunk", [](Graph& g) { g.apply(op::ToTokens{37}, {kIn}, "t"); }},
    {"tokens_enlarged", [](Graph& g) { g.apply(op::ToTokens{5}, {kIn}, "t"); }},
    {"from_tokens", [](Graph& g) { g.apply(op::FromTokens{}, {g.apply(op::ToTokens{5}, {kIn}, "t"), kIn}); }},
    {"layer_norm", [](Graph& g) { g.layer_norm("n", kIn); }},
    {"attention", [](Graph& g) { g.apply(op::Attention{3}, {g.relu(kIn), g.activate(Activation::hard_sigmoid, kIn), kIn}); }},
    // In int8, the maps between these convs are never floats.
    {"residual_chain",
     [](Graph& g) {
       const NodeId x = g.conv("a", kIn, {.channels = 20});
       const NodeId wide = g.relu(g.conv("b", x, {.channels = 20, .kernel = 3, .groups = 20}));
       const NodeId sum = g.add(g.conv("c", wide, {.channels = 20}), x);
       const NodeId pooled = g.resize_like(g.max_pool(g.relu(sum), {3, 2, 1}), sum);
       g.conv("d", g.add(pooled, sum), {.channels = 3});
     }},
    {"squeeze_and_excite",
     [](Graph& g) {
       const NodeId x = g.activate(Activation::hard_swish, g.conv("a", kIn, {.channels = 20}));
       const NodeId gates = g.activate(Activation::hard_sigmoid, g.conv("b", g.apply(op::GlobalAveragePool{}, {x}), {.channels = 20}));
       g.conv("c", g.apply(op::Gate{}, {x, gates}), {.channels = 3});
     }},
    {"unused_branch",
     [](Graph& g) {
       g.conv("unused", kIn, {.channels = 4});
       g.relu(kIn);
     }},
    {"dropout", [](Graph& g) { g.dropout(g.relu(g.dropout(kIn, 0.5F)), 0.5F); }},
});

class EachOp : public testing::TestWithParam<Case> {
 protected:
  static void check(Precision precision) {
    Graph graph(12);
    GetParam().build(graph);
    expect_agreement(graph, precision, {19, 14});
  }
};

TEST_P(EachOp, AgreesInFp32) { check(Precision::fp32); }

TEST_P(EachOp, AgreesInBf16) {
  if (!cpu_supports(Precision::bf16)) GTEST_SKIP() << "This CPU has no bf16.";
  check(Precision::bf16);
}

TEST_P(EachOp, AgreesInInt8) { check(Precision::int8); }

INSTANTIATE_TEST_SUITE_P(Backends, EachOp, testing::ValuesIn(kCases));

TEST(Backends, AgreeOnEveryOutputOfEveryOutputStage) {
  using enum OutputKind;
  for (const OutputKind kind : {density, sigmoid, stretched, clipped, soft_mask, hard_mask}) {
    OutputStage stage{kind, 1.3, 0.8, test::blob({5, 4}, {2, 1}, 1), 0.7, 0.2, 0.3, 3};
    stage.has_heads = kind == density;
    if (kind == density) stage.mixed_biases = noise({6, 2}, 7);
    const Graph graph = stage.graph();
    const Tensor logits = noise({19, 14}, stage.logits_a_cell());
    for (const auto& [name, expected] :
         cpu_backend().compile(graph, stage.weights(), Precision::fp32, {})->run_on(logits)) {
      SCOPED_TRACE(message(static_cast<int>(kind), ' ', name));
      const double tolerance = 1e-5 * std::ranges::max(expected.values);
      EXPECT_LT(test::largest_difference(
                    on_torch(graph, stage.weights(), logits, name.c_str()).values, expected.values),
                tolerance);
      EXPECT_LT(test::largest_difference(
                    on_onnx_runtime(graph, stage.weights(), logits, name.c_str()).values,
                    expected.values),
                tolerance);
    }
  }
}

TEST(Backends, AgreeOnWholeNetworks) {
  for (const char* backbone :
       {"resnet18", "resnet50", "mobilenetv3_large_100", "mobilenetv4_conv_small"}) {
    SCOPED_TRACE(backbone);
    expect_agreement(build_network(backbone, {.context = true, .biases = 2, .heads = true}).graph,
                     Precision::fp32, {96, 64});
  }
}

// It has enough tokens for attention to take them in blocks.
TEST(Backends, AgreeOnTheTransformerAtTwoScales) {
  expect_agreement(
      build_network("dinov2_small", {.heads = true, .blocks = {0, 1}, .scales = {0.5}}).graph,
      Precision::fp32, {364, 308});
}

TEST(Backends, FactorsGiveWhatTheirProductDoes) {
  Graph graph(12);
  const NodeId x = graph.conv("c", kIn, {.channels = 10, .kernel = 3, .norm = "n", .bias = true});
  const NodeId y = graph.conv_transpose("d", x, 7, {4, 2, 1});
  const Tensor input = noise({9, 6}, 12);
  for (const Ranks ranks : {Ranks{3, 4}, Ranks{99, 4}, Ranks{3, 99}}) {
    for (const bool with_base : {false, true}) {
      Weights weights = lively_weights(graph);
      const Weights dense = weights;
      Random random(1);
      for (const NodeId layer : {x, y})
        factorise(graph, graph.nodes()[layer], ranks, /*keep_base=*/false, random, weights);
      if (with_base) weights.insert(dense.begin(), dense.end());
      const Weights merged = merge_factors(graph, weights);
      EXPECT_EQ(merged.size(), dense.size());
      EXPECT_NE(merged.at("d.weight"), dense.at("d.weight"));
      EXPECT_LT(test::largest_difference(on_torch(graph, weights, input).values,
                                         test::run_on_cpu(graph, merged, input).values),
                1e-3);
    }
  }
}

// Large weights of one sign on a large input, which without VNNI would overflow sums of 16 bits.
TEST(Backends, Int8DoesNotSaturate) {
  for (const bool is_signed : {false, true}) {
    Graph graph(64);
    graph.conv("c", is_signed ? kIn : graph.relu(kIn), {.channels = 16, .kernel = 3, .padding = 0});
    Weights weights = initial_weights(graph, 1);
    std::ranges::fill(weights.at("c.weight").values, 1);
    const Tensor input{{3, 3, 64}, Values(576, 1)};
    const auto int8 = cpu_backend().compile(graph, weights, Precision::int8,
                                            calibrated_on(graph, weights, input));
    EXPECT_NEAR(int8->run_on(input).at(Graph::kLogits).values.at(0), 576, 6);
  }
}

TEST(Backends, AgreeOnThePublishedNetworks) {
  for (const char* name : {"vgg16-fusion", "segnet", "dva", "deepnet"}) {
    SCOPED_TRACE(name);
    expect_agreement(build_network(name).graph, Precision::fp32, {64, 48});
  }
  expect_agreement(build_network("shallownet").graph, Precision::fp32, {96, 96});
}

TEST(Backends, MrCnnsSharedConvsGiveWhatEachLocationsOwnPatchesDo) {
  const Network network = build_network("mr-cnn");
  const Patches patches = network.input.patches.value_or(Patches());
  const Weights weights = initialise_weights(network, 1);
  Random random(1);
  Rgb picture({400, 400});
  for (std::uint8_t& value : picture.values) value = static_cast<std::uint8_t>(random.bits());
  const auto input = [&](const Rgb& mosaic) {
    Tensor tensor{{mosaic.size.height, mosaic.size.width, 3}, Values(mosaic.values.size())};
    network.input.normalisation().apply(mosaic, tensor.values);
    return tensor;
  };
  const Map all = to_map(test::run_on_cpu(network.graph, weights, input(patches.mosaic(picture))));
  ASSERT_EQ(all.size, (Size{50, 50}));
  const std::vector<Rgb> scaled = patches.scaled(picture);
  for (const auto& [x, y] : {std::pair(0, 0), {49, 49}, {1, 48}, {22, 7}, {35, 20}, {12, 29}}) {
    const Rgb own = patches.mosaic(scaled, {(x + 0.5) / 50, (y + 0.5) / 50}, 1);
    const Tensor alone = on_torch(network.patch_graph.value_or(Graph()), weights, input(own));
    EXPECT_NEAR(all.at(x, y), alone.values.at(0), 1e-3) << x << ", " << y;
  }
}

// Its alpha is too small to show on the values of the other tests.
TEST(Backends, ResponseNormFollowsItsFormula) {
  Graph graph(4);
  graph.apply(op::LocalResponseNorm{}, {kIn});
  const Tensor input{{1, 1, 4}, {100, 200, 300, 400}};
  const double first = 100 / std::pow(1 + 1e-4 / 5 * (1e4 + 4e4 + 9e4), 0.75);
  EXPECT_NEAR(on_torch(graph, {}, input).values.at(0), first, 1e-3);
  EXPECT_NEAR(test::run_on_cpu(graph, {}, input).values.at(0), first, 1e-3);
}

// All backends fold, so their agreement alone would not show a wrong formula.
TEST(Backends, FoldingEqualsAConvAndThenABatchNorm) {
  Graph graph;
  graph.conv("c", kIn, {.channels = 5, .norm = "n"});
  const TorchWeights w = to_torch(lively_weights(graph));
  const at::Tensor input = as_batch(noise({6, 5}, 3));
  const at::Tensor expected = at::batch_norm(
      at::conv2d(input, w.at("c.weight")), w.at("n.weight"), w.at("n.bias"), w.at("n.running_mean"),
      w.at("n.running_var"), /*training=*/false, 0, 1e-5, /*cudnn_enabled=*/false);
  EXPECT_TRUE(run_in_torch(graph, w, input).allclose(expected, 1e-5, 1e-5));
}

TEST(Backends, DropoutInTrainingZeroesWholeChannelsAndKeepsTheMean) {
  Graph graph(2000);
  graph.dropout(kIn, 0.25F);
  Random random(1);
  const at::Tensor out =
      run_in_torch(graph, {}, as_batch({{2, 2, 2000}, Values(8000, 1)}), {&random});
  EXPECT_TRUE(out.amax({2, 3}).equal(out.amin({2, 3})));
  EXPECT_NEAR(out.eq(0).to(at::kFloat).mean().item<double>(), 0.25, 0.04);
  EXPECT_NEAR(out.mean().item<double>(), 1, 0.05);
}

TEST(Backends, DropoutOfValuesIsSeededAndKeepsTheMean) {
  Graph graph(2);
  graph.dropout(kIn, 0.25F, /*elementwise=*/true);
  const auto dropped = [&](std::uint64_t seed) {
    Random random(seed);
    return run_in_torch(graph, {}, as_batch({{50, 80, 2}, Values(8000, 1)}), {&random});
  };
  EXPECT_NEAR(dropped(1).eq(0).to(at::kFloat).mean().item<double>(), 0.25, 0.02);
  EXPECT_NEAR(dropped(1).mean().item<double>(), 1, 0.03);
  EXPECT_TRUE(dropped(1).equal(dropped(1)));
  EXPECT_FALSE(dropped(1).equal(dropped(2)));
}

TEST(Backends, OnlyABatchNormThatLearnsUsesTheBatchsStatistics) {
  Graph graph;
  graph.conv("c", kIn, {.channels = 5, .norm = "n"});
  const TorchWeights w = to_torch(initial_weights(graph, 1));
  const at::Tensor input = as_batch(noise({9, 8}, 3)).add(10);
  const auto largest_mean = [&] {
    const at::Tensor out = run_in_torch(graph, w, input, {.batch_statistics = true});
    return out.mean({0, 2, 3}).abs().max().item<double>();
  };
  EXPECT_GT(largest_mean(), 1);
  EXPECT_EQ(w.at("n.running_mean").abs().max().item<double>(), 0);
  w.at("n.weight").set_requires_grad(true);
  EXPECT_LT(largest_mean(), 1e-4);
  EXPECT_GT(w.at("n.running_mean").abs().max().item<double>(), 0.1);
}

TEST(OneDnn, ThreadsShareItOverMoreSizesThanItKeepsPlansFor) {
  Graph graph;
  graph.relu(graph.conv("c", kIn, {.channels = 8, .kernel = 3}));
  const Weights weights = lively_weights(graph);
  const auto shared = cpu_backend().compile(graph, weights, Precision::fp32, {});
  const auto input = [](std::size_t i) { return noise({4 + static_cast<int>(i % 40), 9}, 3); };

  std::vector<Tensor> results(120);
  parallel_for(results.size(), 4,
               [&](std::size_t i) { results[i] = shared->run_on(input(i)).at(Graph::kLogits); });
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_LT(
        test::largest_difference(results[i].values, on_torch(graph, weights, input(i)).values),
        1e-4);
  }
}

}  // namespace
}  // namespace fovea
