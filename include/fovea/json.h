// What the commands print with --json, each on one line. Bytes of a name that are not UTF-8 come
// out as U+FFFD.
#pragma once

#include <string>

#include "fovea/batch.h"
#include "fovea/evaluate.h"
#include "fovea/models.h"

namespace FOVEA_API fovea {

std::string json_line(const BatchItem& item);
std::string json_line(const Evaluation& evaluation, const Dataset& data);
std::string json_line(const std::vector<ModelInfo>& models);

}  // namespace FOVEA_API fovea
