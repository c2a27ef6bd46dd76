// Finds and loads a model by its name or its file.
#pragma once

#include <string>

#include "model/model.h"

namespace fovea {

// A model by its name in list_models(), or else by the path of its file. A backbone that is not in
// that file comes from the file or folder `backbone`, or else from the hub.
Model load_model(const std::string& name_or_file, const std::string& backbone = {});

// For the name of a published network: whose training `model` is, and on what. Otherwise empty.
std::string describe_retraining(const std::string& name, const Model& model);

}  // namespace fovea
