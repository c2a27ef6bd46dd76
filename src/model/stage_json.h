// The stages as model files and checkpoints hold them. The centre bias is a tensor, and is not
// here.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/input_stage.h"
#include "model/output_stage.h"

namespace fovea {

void to_json(nlohmann::json& out, const InputStage& stage);
void from_json(const nlohmann::json& in, InputStage& stage);
void to_json(nlohmann::json& out, const OutputStage& stage);
void from_json(const nlohmann::json& in, OutputStage& stage);

}  // namespace fovea
