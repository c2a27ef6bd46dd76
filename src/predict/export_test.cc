#include "fovea/export.h"

#include "fovea/predictor.h"
#include "graph/weights.h"
#include "io/files.h"
#include "model/model.h"
#include "networks/architectures.h"
#include "testing/helpers.h"
#include "testing/onnx_runtime.h"

namespace fovea {
namespace {

// The largest difference between the file's densities and fovea's, as a fraction of the peak. A
// dynamic file gets two pictures at once, of just that `shape`.
double disagreement(const std::string& model, Size shape, bool is_dynamic = false) {
  const test::Scratch scratch;
  ExportOptions options{.file = scratch / "model.onnx"};
  if (!is_dynamic) options.picture = shape;
  const Size input = export_onnx(model, options);
  const Size size = is_dynamic ? shape : input;
  Rgb picture = Image::open(FOVEA_SOURCE_DIR "/examples/astronaut.jpg").rgb(size);
  const Predictor predictor(model, {.precision = Precision::fp32});
  Tensor planes{{is_dynamic ? 2 : 1, 3, size.height, size.width}, {}};
  std::vector<float> own;
  for (int count = 0; count < planes.shape[0]; ++count) {
    for (std::size_t channel = 0; channel < 3; ++channel) {
      for (std::size_t i = channel; i < picture.values.size(); i += 3)
        planes.values.push_back(static_cast<float>(picture.values[i]) / 255);
    }
    own.append_range(predictor.predict(Image::from_pixels(picture)).density().values);
    std::ranges::reverse(picture.values);
  }
  const Tensor exported = test::run_in_onnx_runtime(read_file(options.file), planes);
  const auto [least, peak] = std::ranges::minmax(own);
  EXPECT_GT(peak, 1.01 * least);
  return test::largest_difference(exported.values, own) / peak;
}

double disagreement(const Network& network, bool is_dynamic = false) {
  const test::Scratch scratch;
  const Model model{network.input, network.graph, initial_weights(network.graph, 2),
                    network.output};
  write_file(scratch / "model", encode_model(model, Storage::fp32));
  return disagreement(scratch / "model", network.input.size_for({400, 300}), is_dynamic);
}

TEST(Export, TheBundledModelGivesTheSameDensityInOnnxRuntime) {
  EXPECT_LT(disagreement("default", {1024, 768}), 1e-3);
  EXPECT_LT(disagreement("default", {1080, 1920}), 1e-3);
}

// fovea rounds the resized picture to 8 bits, and the file does not.
TEST(Export, ADynamicFileResizesPicturesAsFoveaDoes) {
  for (const Size size : {Size{333, 500}, Size{640, 360}, Size{150, 150}})
    EXPECT_LT(disagreement("default", size, true), 1e-2) << size.width;
}

TEST(Export, SoDoesATransformer) {
  Network network = build_network("dinov2_small", {.blocks = {0}, .scales = {0.5}});
  network.input = {.pixels = 112 * 84, .min_side = 28, .multiple = 28};
  EXPECT_LT(disagreement(network), 1e-3);
  EXPECT_LT(disagreement(network, true), 2e-2);  // Random weights magnify any rounding.
}

TEST(Export, SoDoFactorsAndAMasksThreshold) {
  EXPECT_LT(disagreement(FOVEA_SOURCE_DIR "/tests/stored/3/model.safetensors", {4, 3}), 1e-3);
  Network network{
      .graph = Graph(),
      .input = {.fixed = Size{32, 32}},
      .output = {.kind = OutputKind::hard_mask, .blur = 1, .threshold = 0.3, .refine = 1}};
  network.graph.conv("c", Graph::kInput, {.channels = 2, .kernel = 3});
  EXPECT_LT(disagreement(network), 1e-3);
}

TEST(Export, SoDoMixedCentreBiases) {
  const std::string model = FOVEA_SOURCE_DIR "/tests/stored/4/model.safetensors";
  EXPECT_LT(disagreement(model, {4, 3}), 1e-3);
  EXPECT_LT(disagreement(model, Predictor(model).input_size({300, 400}), true), 1e-3);
}

class PublishedExport : public testing::TestWithParam<std::string> {};

TEST_P(PublishedExport, GivesTheSameDensityInOnnxRuntime) {
  Network network = build_network(GetParam());
  if (network.resizable) network.input.fixed = {64, 48};
  network.output.offset = 0.3;
  // fovea rounds a mosaic to 8 bits, and the file does not.
  EXPECT_LT(disagreement(network), network.input.patches ? 1e-2 : 1e-3);
  // Random weights magnify the rounding of the file's own resizing.
  EXPECT_LT(disagreement(network, true), 2e-2);
}

INSTANTIATE_TEST_SUITE_P(Networks, PublishedExport, testing::ValuesIn(published_network_names()));

}  // namespace
}  // namespace fovea
