// An Analysis as JSON, with nothing rounded, for the journal and for the way from a worker process.
// The paths of crops are left out.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fovea/analysis.h"

namespace fovea {

void to_json(nlohmann::json& json, const Analysis& analysis);
void from_json(const nlohmann::json& json, Analysis& analysis);

}  // namespace fovea
