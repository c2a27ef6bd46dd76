// The input and output stages in ONNX. For one size of input, every blur, resize and mosaic is a
// matrix on each side of the map, made by the filters that prediction uses.

#include "fovea/export.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "backends/cpu/merge_factors.h"
#include "backends/onnx/onnx_writer.h"
#include "base/fail.h"
#include "imgproc/resample.h"
#include "io/files.h"
#include "predict/registry.h"

namespace fovea {
namespace {

// [1, channels, height, width]
struct Value {
  std::string name;
  Size size;
};

class Exporter {
 public:
  Exporter(const Model& model, Size size) : model_(model), size_(size) {}

  std::string bytes() {
    const auto shape = [](int channels, Size size) {
      return Shape{1, channels, size.height, size.width};
    };
    file_.input("image", shape(3, size_));
    const Value input = arranged({"image", size_});
    const Value logits = {
        write_in_onnx(model_.graph, model_.weights, normalised(input).name, input.size, file_),
        model_.graph.sizes(input.size).back()};
    const Value grid = summing_to_one(saliency(logits));
    file_.output("density", summing_to_one(resized(grid, size_, Interpolation::linear)).name,
                 shape(1, size_));
    file_.output("grid", grid.name, shape(1, grid.size));
    return file_.bytes(message("Where people look. image: RGB in [0, 1], stretched to ", size_,
                               ". density: the chance of a fixation on each of its pixels. grid: "
                               "the same on the model's own cells."));
  }

 private:
  Value with(const char* op, const Value& x, const std::string& operand) {
    return {file_.add(op, {x.name, operand}), x.size};
  }
  Value with(const char* op, const Value& x, double number) {
    return with(op, x, file_.scalar(number));
  }
  Value sigmoid(const Value& x) { return {file_.add("Sigmoid", {x.name}), x.size}; }
  Value clipped(const Value& x) { return with("Min", with("Max", x, 0.0), 1.0); }

  Value filtered(const Value& x, const AxisFilter& across, const AxisFilter& down) {
    const std::string left = file_.constant(to_tensor(filter_matrix(down, x.size.height)));
    const std::string right =
        file_.constant(to_tensor(transposed(filter_matrix(across, x.size.width))));
    return {file_.add("MatMul", {left, file_.add("MatMul", {x.name, right})}),
            {across.outputs(), down.outputs()}};
  }

  Value resized(const Value& x, Size size, Interpolation interpolation) {
    if (size == x.size) return x;
    return filtered(x, resize_filter(x.size.width, size.width, interpolation),
                    resize_filter(x.size.height, size.height, interpolation));
  }

  Value refined(const Value& x, Interpolation interpolation) {
    const int times = model_.output.refine;
    return resized(x, {x.size.width * times, x.size.height * times}, interpolation);
  }

  Value blurred(const Value& x, double sigma, Border border, std::optional<int> radius = {}) {
    return filtered(x, blur_filter(x.size.width, sigma, border, radius),
                    blur_filter(x.size.height, sigma, border, radius));
  }

  // The tiny floor makes a map of zeros uniform.
  Value summing_to_one(const Value& x) {
    const Value raised = with("Add", x, 1e-20);
    return with("Div", raised, file_.add("ReduceSum", {raised.name}));
  }

  Value arranged(const Value& picture) {
    const std::optional<Patches>& patches = model_.input.patches;
    if (!patches) return picture;
    Size whole{0, patches->extent(std::ranges::max(patches->scales), patches->grid)};
    std::vector<std::string> squares;
    for (const int scale : patches->scales) {
      const int side = patches->extent(scale, patches->grid);
      Shape places;
      for (int i = 0; i < side; ++i)
        places.push_back(patches->source(scale, 0.5 / patches->grid, i));
      std::string square = clipped(resized(picture, {scale, scale}, Interpolation::cubic)).name;
      for (const int axis : {2, 3})
        square = file_.add("Gather", {square, file_.integers(places)}, {{"axis", axis}});
      squares.push_back(
          file_.add("Pad", {square, file_.integers({0, 0, 0, 0, 0, 0, whole.height - side, 0})}));
      whole.width += side;
    }
    return {file_.add("Concat", squares, {{"axis", 3}}), whole};
  }

  Value normalised(const Value& picture) {
    const auto channels = [&](const std::array<float, 3>& values) {
      return file_.constant({{3, 1, 1}, {values.begin(), values.end()}});
    };
    return with("Div", with("Sub", picture, channels(model_.input.mean)),
                channels(model_.input.deviation));
  }

  // As OutputStage::read().
  Value saliency(const Value& logits) {
    const OutputStage& stage = model_.output;
    if (stage.kind == OutputKind::density) {
      Value x = with(
          "Mul", refined(blurred(logits, stage.blur, Border::renormalise), Interpolation::cubic),
          stage.gain);
      x = with("Add", x, file_.constant(to_tensor(stretched_bias(stage.centre_bias, x.size))));
      return {file_.add("Exp", {with("Sub", x, file_.add("ReduceMax", {x.name})).name}), x.size};
    }
    if (stage.kind == OutputKind::sigmoid)
      return clipped(refined(sigmoid(logits), Interpolation::cubic));
    if (stage.kind == OutputKind::stretched) {
      const Value x = blurred(logits, stage.blur, Border::mirror);
      return with("Sub", x, file_.add("ReduceMin", {x.name}));
    }
    if (stage.kind == OutputKind::clipped) {
      const Value levels = clipped(with("Add", with("Mul", logits, kClippedScale), stage.offset));
      return clipped(blurred(refined(levels, Interpolation::cubic), stage.blur * stage.refine,
                             Border::mirror));
    }
    const Value margin = with("Sub", {file_.slice(logits.name, 1, 1, 1), logits.size},
                              file_.slice(logits.name, 1, 0, 1));
    if (stage.kind == OutputKind::soft_mask)
      return sigmoid(with("Sub", refined(margin, Interpolation::linear), stage.shift));
    const Value mask =
        clipped({file_.add("Sign", {with("Sub", margin, stage.threshold).name}), margin.size});
    return blurred(mask, stage.blur, Border::zero, static_cast<int>(std::lround(2 * stage.blur)));
  }

  const Model& model_;
  Size size_;
  OnnxFile file_;
};

}  // namespace

Size export_onnx(const std::string& model, const ExportOptions& options) {
  check_output_name(options.file, ".onnx");
  if (options.picture.width < 1 || options.picture.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", options.picture,
         ". Give a positive size.");
  }
  Model loaded = load_model(model, options.backbone);
  if (!loaded.method.empty()) {
    fail(ErrorCode::invalid_argument, model,
         ": is a classical method, and only networks can be exported. Give default or best.");
  }
  const Size size = loaded.input.size_for(options.picture);
  if (loaded.input.needs_windows(size)) {
    fail(ErrorCode::invalid_argument, "a picture of ", options.picture,
         " is read in windows, which the file cannot hold. Give the shape of one screen of it.");
  }
  loaded.weights = merge_factors(loaded.graph, std::move(loaded.weights));
  write_file(options.file, Exporter(loaded, size).bytes(), Durability::machine);
  return size;
}

}  // namespace fovea
