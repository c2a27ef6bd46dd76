#include "models/registry.h"

#include <filesystem>
#include <string_view>

#include "core/fail.h"
#include "core/files.h"
#include "fovea/models.h"
#include "models/bundled.h"

namespace fovea {
namespace {

constexpr const char* kDefault = "default";

}  // namespace

Model load_model(const std::string& name_or_file) {
  if (name_or_file == kDefault) {
    if (bundled_default_model().empty()) {
      fail(ErrorCode::not_found,
           "this fovea was built without the default model. Train it with `fovea train "
           "recipes/default.toml -o models/default.safetensors` and run make, or give --model "
           "FILE.");
    }
    return decode_model(bundled_default_model(), kDefault);
  }
  if (!std::filesystem::exists(name_or_file)) {
    fail(ErrorCode::not_found, name_or_file,
         ": no model has this name or path. `fovea models` lists the names.");
  }
  return decode_model(read_file(name_or_file), name_or_file);
}

std::vector<ModelInfo> list_models() {
  const bool ready = !bundled_default_model().empty();
  return {{.name = kDefault,
           .description = "Small and fast. Built in, so it works offline.",
           .parameters = ready ? load_model(kDefault).graph.learned_parameter_count() : 0,
           .ready = ready}};
}

}  // namespace fovea
