#include "model/stage_json.h"

#include <array>
#include <nlohmann/json.hpp>

#include "base/names.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Patches, scales, side, grid)

namespace {

using nlohmann::json;

// In the order of the enumerators.
constexpr auto kKinds = std::to_array<std::string_view>(
    {"density", "sigmoid", "stretched", "clipped", "soft_mask", "hard_mask"});

}  // namespace

void to_json(json& out, const InputStage& stage) {
  out = {{"mean", stage.mean}, {"deviation", stage.deviation}};
  if (stage.patches) out["patches"] = *stage.patches;
  if (stage.fixed) {
    out.update({{"width", stage.fixed->width}, {"height", stage.fixed->height}});
    return;
  }
  out.update({{"pixels", stage.pixels},
              {"min_side", stage.min_side},
              {"max_side", stage.max_side},
              {"multiple", stage.multiple}});
  if (stage.window > 0) out["window"] = stage.window;
}

void from_json(const json& in, InputStage& stage) {
  stage.mean = in.at("mean");
  stage.deviation = in.at("deviation");
  if (in.contains("patches")) stage.patches = in.at("patches").get<Patches>();
  if (in.contains("width")) {
    stage.fixed = {in.at("width"), in.at("height")};
    return;
  }
  stage.pixels = in.at("pixels");
  stage.min_side = in.at("min_side");
  stage.max_side = in.at("max_side");
  stage.multiple = in.at("multiple");
  stage.window = in.value("window", 0);
}

void to_json(json& out, const OutputStage& stage) {
  out = {{"blur", stage.blur}, {"gain", stage.gain}, {"refine", stage.refine}};
  if (stage.has_heads) out["heads"] = true;
  if (stage.kind == OutputKind::density) return;
  out.update({{"kind", kKinds.at(static_cast<std::size_t>(stage.kind))}, {"shift", stage.shift}});
  if (stage.has_mask()) out["threshold"] = stage.threshold;
  if (stage.kind == OutputKind::clipped) out["offset"] = stage.offset;
}

void from_json(const json& in, OutputStage& stage) {
  stage.kind = parse_name<OutputKind>(kKinds, in.value("kind", "density"), "output stage");
  stage.blur = in.at("blur");
  stage.gain = in.at("gain");
  stage.shift = in.value("shift", 0.0);
  stage.threshold = in.value("threshold", 0.0);
  if (stage.kind == OutputKind::clipped) stage.offset = in.value("offset", kMidGrey);
  stage.refine = in.at("refine");
  stage.has_heads = in.value("heads", false);
}

}  // namespace fovea
