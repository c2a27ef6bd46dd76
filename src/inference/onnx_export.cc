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

// To the size that InputStage::size_for() gives, unless the picture is long enough for tiles.
OnnxMap write_scaling(const InputStage& stage, const OnnxMap& picture, OnnxFile& file) {
  constexpr Interpolation kCubic = Interpolation::cubic;
  if (stage.fixed)
    return {file.clip(write_resize_like(picture, {"", stage.fixed}, kCubic, file).name),
            stage.fixed};
  const std::array sides = {file.length(picture.name, 2), file.length(picture.name, 3)};
  const auto over = [&](double number, const char* op) {
    return file.add("Div", {file.scalar(number), file.add(op, {sides[0], sides[1]})});
  };
  const std::string for_area = file.add("Sqrt", {over(stage.pixels, "Mul")});
  const std::string for_breadth = over(stage.min_side, "Min");
  const std::string scale =
      file.add("Min", {file.add("Max", {for_area, for_breadth}), over(stage.max_side, "Max")});
  const auto scaled = [&](const std::string& side) {
    // The small excess settles a tie as exact arithmetic would.
    const std::string multiples = file.with_scalar(
        "Add", file.with_scalar("Div", file.add("Mul", {side, scale}), stage.multiple), 0.50001);
    return file.with_scalar("Mul", file.with_scalar("Max", file.add("Floor", {multiples}), 1),
                            stage.multiple);
  };
  const std::string height = scaled(sides[0]);
  return {file.clip(write_dynamic_resize(picture.name, height, scaled(sides[1]), kCubic, file)),
          {}};
}

// As Patches::mosaic().
OnnxMap write_mosaic(const Patches& patches, const OnnxMap& picture, OnnxFile& file) {
  Size whole{0, patches.extent(std::ranges::max(patches.scales), patches.grid)};
  std::vector<std::string> squares;
  for (const int scale : patches.scales) {
    const int side = patches.extent(scale, patches.grid);
    Shape sources;
    for (int i = 0; i < side; ++i) sources.push_back(patches.source(scale, 0.5 / patches.grid, i));
    std::string square = file.clip(
        write_resize_like(picture, {"", Size{scale, scale}}, Interpolation::cubic, file).name);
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
  return {file.add("Div", {raised, file.add("ReduceSum", {raised, file.integers({2, 3})})}),
          map.size};
}

}  // namespace

std::string encode_onnx(Model model, std::optional<Size> input) {
  using stage_outputs::kMap;
  const auto shape = [&](int channels, const OnnxMap& map, const std::string& prefix) {
    OnnxFile::Dimensions own = {"batch", channels, prefix + "height", prefix + "width"};
    if (input) own[0] = 1;
    if (map.size) own = {own[0], channels, map.size->height, map.size->width};
    return own;
  };
  const Weights weights = merge_factors(model.graph, std::move(model.weights));
  Graph output_stage = model.output.graph();
  output_stage.keep_outputs({kMap});

  OnnxFile file;
  const OnnxMap image{"image", input};
  file.input(image.name, shape(3, image, ""));
  OnnxMap x =
      write_input_stage(model.input, input ? image : write_scaling(model.input, image, file), file);
  const OnnxMap logits = write_in_onnx(model.graph, weights, x, file).at(Graph::kLogits);
  x = write_in_onnx(output_stage, model.output.weights(), logits, file).at(kMap);
  const OnnxMap grid = write_normalisation(x, file);
  const OnnxMap density =
      write_normalisation(write_resize_like(grid, image, Interpolation::linear, file), file);
  file.output("density", density.name, shape(1, density, ""));
  file.output("grid", grid.name, shape(1, grid, "grid_"));
  if (model.output.has_heads) {
    const int first = model.output.logits_a_cell() - kHeadChannels;
    file.output("heads", file.slice(logits.name, 1, first, kHeadChannels),
                shape(kHeadChannels, logits, "heads_"));
  }
  return file.bytes(message("Where people look. image: RGB in [0, 1], ",
                            input ? message("stretched to ", *input) : "of any size",
                            ". density: the chance of a fixation on each of its pixels. grid: the "
                            "same on the model's own cells."));
}

}  // namespace fovea
