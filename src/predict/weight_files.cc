#include "predict/weight_files.h"

#include "base/fail.h"
#include "base/machine.h"
#include "net/transfer.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// Our weights for a published network are data files, in share/fovea/weights beside the folder that
// holds the binary, or beside one above it. Empty if they are not there.
fs::path shipped_file(std::string_view name) {
  for (fs::path folder = this_binary(); folder.has_relative_path();) {
    folder = folder.parent_path();
    std::error_code forbidden;
    if (const fs::path weights = folder / "share/fovea/weights"; fs::exists(weights, forbidden)) {
      const fs::path file = weights / message(name, ".safetensors");
      return fs::exists(file) ? file : fs::path();
    }
  }
  return {};
}

}  // namespace

fs::path trained_file(std::string_view name) {
  return fs::path(environment("XDG_DATA_HOME", environment("HOME") + "/.local/share")) / "fovea" /
         "models" / message(name, ".safetensors");
}

fs::path find_weights_file(std::string_view name) {
  return fs::exists(trained_file(name)) ? trained_file(name) : shipped_file(name);
}

}  // namespace fovea
