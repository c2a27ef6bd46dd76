#include "model/model.h"

#include <limits>
#include <nlohmann/json.hpp>

#include "backends/cpu/cpu_backend.h"
#include "base/random.h"
#include "graph/graph_json.h"
#include "graph/low_rank.h"
#include "graph/weights.h"
#include "testing/backends.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

Model tiny_model() {
  Model model;
  Graph& g = model.graph;
  const NodeId x = g.conv("backbone.c", Graph::kInput, {.channels = 4, .norm = "backbone.n"});
  g.conv("decoder", g.relu(x), {.channels = 1, .kernel = 3});
  model.weights = initial_weights(g, 1);
  model.input.pixels = 5000;
  model.output = {.blur = 1.5, .gain = 0.75, .centre_bias = test::blob({5, 3}, {2, 1}, 1)};
  model.provenance = {"seed = 1", {{"study/train", 12}, {"plain", 5, false}}, 34, "best"};
  model.provenance.pictures.hashes = {{1, 2, 3, 4}, {5, 6, 7, ~0ULL}};
  return model;
}

testing::AssertionResult refused(const std::string& bytes, const std::string& words) {
  return test::fails_with("my.model: " + words, [&] { decode_model(bytes, "my.model"); });
}

// The tiny model, changed by someone who also puts the checksum right.
std::string rewritten(const std::function<void(TensorFile&)>& change) {
  TensorFile file = decode_safetensors(encode_model(tiny_model(), Storage::fp32));
  change(file);
  return encode_safetensors(file, Storage::fp32);
}

TEST(ModelFile, HoldsTheWholeModel) {
  const Model model = tiny_model();
  const Model read = decode_model(encode_model(model, Storage::fp32), "");
  EXPECT_EQ(graph_to_json(read.graph), graph_to_json(model.graph));
  EXPECT_TRUE(read.weights == model.weights);
  EXPECT_TRUE(read.input == model.input);
  const Map logits = test::blob({8, 6}, {2, 2}, 1);
  EXPECT_EQ(test::postprocess(read.output, logits).values,
            test::postprocess(model.output, logits).values);
  EXPECT_EQ(read.provenance.recipe, "seed = 1");
  EXPECT_EQ(read.provenance.data.at(0).images, 12);
  EXPECT_EQ(read.provenance.pictures.hashes, model.provenance.pictures.hashes);
  EXPECT_EQ(read.provenance.describe_data(),
            "Learned from study/train; and from those pictures and plain, model-labelled by best.");
}

TEST(ModelFile, HoldsTheCalibrationAndOnlyNamesAPublishedBackbone) {
  Model model = tiny_model();
  model.calibration[Graph::kInput] = {{1, 2, 3}, {4, 5, 6}};
  model.backbone = {"owner/net", "abc"};
  const Model read = decode_model(encode_model(model, Storage::fp32), "");
  EXPECT_EQ(read.calibration, model.calibration);
  EXPECT_EQ(read.weights.size(), 2);
  EXPECT_EQ(read.backbone.value_or(Pretrained()).name, "owner/net");

  model.calibration[Graph::kInput].mean.pop_back();
  EXPECT_TRUE(refused(encode_model(model, Storage::fp32), "its tensor int8.means.0 has shape"));
  model.calibration.clear();
  model.backbone = {"/etc/passwd", "abc"};
  EXPECT_TRUE(refused(encode_model(model, Storage::fp32), "its backbone is not a name on the hub"));
}

TEST(ModelFile, RoundsKernelsToSixteenBits) {
  const Model model = tiny_model();
  const Model read = decode_model(encode_model(model, Storage::fp16), "");
  const double error = test::largest_difference(read.weights.at("decoder.weight").values,
                                                model.weights.at("decoder.weight").values);
  EXPECT_GT(error, 0);
  EXPECT_LT(error, 2e-4);
}

// Its first layer has factors over a base, and its second has factors alone.
Model factorised_model(int width) {
  Model model;
  Graph& g = model.graph;
  const NodeId first = g.conv("backbone.c", Graph::kInput, {.channels = 200, .kernel = 7});
  const NodeId second = g.conv("decoder.c", first, {.channels = width, .kernel = 3});
  g.conv("decoder.logits", second, {.channels = 1});
  model.weights = initial_weights(g, 1);
  Random random(1);
  factorise(g, g.nodes()[first], {2, 4}, /*keep_base=*/true, random, model.weights);
  factorise(g, g.nodes()[second], {64, 32}, /*keep_base=*/false, random, model.weights);
  return model;
}

TEST(ModelFile, HoldsFactorsInEightBitsAndLeavesTheirBaseToTheHub) {
  Model model = factorised_model(300);
  const Weights exact = merge_factors(model.graph, model.weights);
  EXPECT_EQ(exact.at("backbone.c.weight"), model.weights.at("backbone.c.weight"));
  model.backbone = {"owner/net", "abc", {"backbone.c.bias"}};
  const std::string bytes = encode_model(model, Storage::int8);
  EXPECT_LT(bytes.size(), model.parameter_count() / 6);

  const Model read = decode_model(bytes, "");
  EXPECT_FALSE(read.weights.contains("backbone.c.weight"));
  EXPECT_TRUE(read.weights.contains("backbone.c.bias"));
  const std::vector<float>& kernel = exact.at("decoder.c.weight").values;
  const double error = test::largest_difference(
      merge_factors(read.graph, read.weights).at("decoder.c.weight").values, kernel);
  EXPECT_GT(error, 0);
  EXPECT_LT(error, 0.02 * std::ranges::max(kernel));
}

TEST(ModelFile, IsRefusedIfItsFactorsDoNotFitOrStandForTooMuch) {
  Model model = factorised_model(300);
  model.weights.at("decoder.c.factors.in").shape = {200, 64, 1, 1};
  EXPECT_TRUE(
      refused(encode_model(model, Storage::fp32), "its tensor decoder.c.factors.in has shape"));
  model.weights.at("decoder.c.factors.core").shape = {32, 64, 9};
  EXPECT_TRUE(
      refused(encode_model(model, Storage::fp32), "its tensor decoder.c.factors.core does not"));

  model.graph = Graph();
  const NodeId wide = model.graph.conv("a", Graph::kInput, {.channels = 16000});
  model.graph.conv("b", model.graph.conv("decoder.c", wide, {.channels = 16000, .kernel = 3}),
                   {.channels = 1});
  EXPECT_TRUE(refused(encode_model(model, Storage::fp32), "its factors stand for more than 2 GB"));
}

TEST(ModelFile, IsRefusedWhereverItIsCut) {
  const std::string bytes = encode_model(tiny_model(), Storage::fp16);
  for (std::size_t length = 0; length < bytes.size(); length += 7) {
    ASSERT_TRUE(test::fails_with("cut off", [&] { decode_model(bytes.substr(0, length), ""); }));
  }
}

TEST(ModelFile, IsRefusedWhicheverBitIsFlipped) {
  const std::string bytes = encode_model(tiny_model(), Storage::fp16);
  Random random(1);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (bytes[at] == ' ') continue;  // The header's padding means nothing.
    std::string altered = bytes;
    altered[at] =
        static_cast<char>(static_cast<unsigned char>(altered[at]) ^ (1U << random.below(8)));
    ASSERT_TRUE(refused(altered, "")) << "byte " << at;
  }
}

TEST(ModelFile, NamesWhatIsWrongWithIt) {
  EXPECT_TRUE(refused("a line of text, and no model", "it is not a safetensors file"));
  EXPECT_TRUE(refused(encode_safetensors({}, Storage::fp32), "it is a safetensors file, but not"));
  EXPECT_TRUE(refused(rewritten([](TensorFile& f) { f.metadata["format_version"] = "5"; }),
                      "it has format version 5"));
  EXPECT_TRUE(refused(rewritten([](TensorFile& f) { f.tensors.erase("decoder.bias"); }),
                      "it has no tensor decoder.bias"));
  EXPECT_TRUE(refused(rewritten([](TensorFile& f) { f.tensors["decoder.bias"] = {{2}, {0, 0}}; }),
                      "its tensor decoder.bias has shape [2] where [1]"));
  EXPECT_TRUE(refused(rewritten([](TensorFile& f) {
                        f.tensors["decoder.bias"].values = {std::numeric_limits<float>::infinity()};
                      }),
                      "its tensor decoder.bias holds NaN"));
  EXPECT_TRUE(refused(rewritten([](TensorFile& f) { f.tensors["extra"] = {{1}, {0}}; }),
                      "it has tensors that its graph does not use"));
  EXPECT_TRUE(refused(rewritten([](TensorFile& f) { f.metadata["graph"] = "[{}]"; }),
                      "its metadata is incomplete"));
}

TEST(Backbone, TakesItsOwnWeightsFromACheckpoint) {
  Model model = tiny_model();
  TensorFile checkpoint;
  for (const auto& [name, tensor] : initial_weights(model.graph, 2)) {
    checkpoint.tensors[name.starts_with(kBackbonePrefix) ? name.substr(9) : name] = tensor;
  }
  const auto load = [&] {
    load_backbone(model.graph, encode_safetensors(checkpoint, Storage::fp32), "hub", model.weights);
  };
  load();
  EXPECT_TRUE(model.weights["backbone.c.weight"] == checkpoint.tensors["c.weight"]);
  EXPECT_TRUE(model.weights["decoder.weight"] == tiny_model().weights["decoder.weight"]);
  checkpoint.tensors.erase("n.running_var");
  EXPECT_TRUE(test::fails_with("hub: it has no tensor n.running_var", load));
}

TEST(InputStage, KeepsAPicturesShapeWhateverItsSize) {
  const InputStage input;
  EXPECT_EQ(input.size_for({1024, 768}), (Size{384, 288}));
  EXPECT_EQ(input.size_for({3000, 4000}), (Size{288, 384}));
  EXPECT_EQ(input.size_for({1920, 1080}), (Size{448, 256}));
  EXPECT_EQ(input.size_for({4000, 500}), (Size{1792, 224}));
  EXPECT_EQ(input.size_for({1, 100'000}), (Size{32, 2048}));
}

}  // namespace
}  // namespace fovea
