#pragma once

#include <string>

#include "models/model.h"

namespace fovea {

// A model by its name in list_models(), or else by the path of its file.
Model load_model(const std::string& name_or_file);

}  // namespace fovea
