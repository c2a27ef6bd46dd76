#include "inference/onnx_export.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "backends/cpu/cpu_backend.h"
#include "backends/onnx/onnx_writer.h"
#include "base/fail.h"

namespace fovea {
namespace {

OnnxMap write_resize(const OnnxMap& map, Size size, Interpolation interpolation, OnnxFile& file) {
  if (size == map.size) return map;
  return write_filter(map, resize_filter(map.size.width, size.width, interpolation),
                      resize_filter(map.size.height, size.height, interpolation), file);
}

// As Patches::mosaic().
OnnxMap write_mosaic(const Patches& patches, const OnnxMap& picture, OnnxFile& file) {
  Size whole{0, patches.extent(std::ranges::max(patches.scales), patches.grid)};
  std::vector<std::string> squares;
  for (const int scale : patches.scales) {
    const int side = patches.extent(scale, patches.grid);
    Shape sources;
    for (int i = 0; i < side; ++i) sources.push_back(patches.source(scale, 0.5 / patches.grid, i));
    std::string square =
        file.clip(write_resize(picture, {scale, scale}, Interpolation::cubic, file).name);
    for (const int axis : {2, 3})
      square = file.add("Gather", {square, file.integers(sources)}, {{"axis", axis}});
    squares.push_back(
        file.add("Pad", {square, file.integers({0, 0, 0, 0, 0, 0, whole.height - side, 0})}));
    whole.width += side;
  }
  return {file.add("Concat", squares, {{"axis", 3}}), whole};
}

OnnxMap write_input_stage(const InputStage& stage, OnnxMap picture, OnnxFile& file) {
  if (stage.patches) picture = write_mosaic(*stage.patches, picture, file);
  const auto per_channel = [&](const std::array<float, 3>& values) {
    return file.constant({{3, 1, 1}, {values.begin(), values.end()}});
  };
  const std::string centred = file.add("Sub", {picture.name, per_channel(stage.mean)});
  return {file.add("Div", {centred, per_channel(stage.deviation)}), picture.size};
}

// Scales a map to sum to 1. The tiny floor makes one of zeros uniform.
OnnxMap write_normalisation(const OnnxMap& map, OnnxFile& file) {
  const std::string raised = file.add("Add", {map.name, file.scalar(1e-20)});
  return {file.add("Div", {raised, file.add("ReduceSum", {raised})}), map.size};
}

}  // namespace

std::string encode_onnx(Model model, Size input) {
  using stage_outputs::kMap;
  const auto shape = [](int channels, Size size) {
    return Shape{1, channels, size.height, size.width};
  };
  const Weights weights = merge_factors(model.graph, std::move(model.weights));
  Graph output_stage = model.output.graph();
  output_stage.keep_outputs({kMap});

  OnnxFile file;
  file.input("image", shape(3, input));
  OnnxMap x = write_input_stage(model.input, {"image", input}, file);
  const OnnxMap logits = write_in_onnx(model.graph, weights, x, file).at(Graph::kLogits);
  x = write_in_onnx(output_stage, model.output.weights(), logits, file).at(kMap);
  const OnnxMap grid = write_normalisation(x, file);
  const OnnxMap density =
      write_normalisation(write_resize(grid, input, Interpolation::linear, file), file);
  file.output("density", density.name, shape(1, input));
  file.output("grid", grid.name, shape(1, grid.size));
  if (model.output.has_heads) {
    const int first = model.output.logits_a_cell() - kHeadChannels;
    file.output("heads", file.slice(logits.name, 1, first, kHeadChannels),
                shape(kHeadChannels, logits.size));
  }
  return file.bytes(message("Where people look. image: RGB in [0, 1], stretched to ", input,
                            ". density: the chance of a fixation on each of its pixels. grid: the "
                            "same on the model's own cells."));
}

}  // namespace fovea
