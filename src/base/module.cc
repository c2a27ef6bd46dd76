#include "base/module.h"

#include <dlfcn.h>

#include "base/fail.h"
#include "base/machine.h"

namespace fovea {

// It is beside the shared library, or on the RPATH of a program that links the folders. It is never
// unloaded.
const void* load_module(const char* name) {
  const std::string file = message("libfovea-", name, ".so");
  const std::filesystem::path beside = this_binary().parent_path() / "fovea" / file;
  std::error_code missing;
  void* library = dlopen(std::filesystem::exists(beside, missing) ? beside.c_str() : file.c_str(),
                         RTLD_LAZY | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "fovea_module") : nullptr;
  if (entry == nullptr) {
    fail(ErrorCode::internal, "a part of fovea cannot be loaded (", dlerror(),
         "). Install fovea again, whole.");
  }
  return reinterpret_cast<const void* (*)()>(entry)();
}

}  // namespace fovea
