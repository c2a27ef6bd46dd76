#include "base/module.h"

#include <dlfcn.h>

#include "base/fail.h"

namespace fovea {

// It is found by the caller's RPATH, and is never unloaded.
const void* load_module(const char* name) {
  void* library = dlopen(message("libfovea-", name, ".so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "fovea_module") : nullptr;
  if (entry == nullptr) {
    fail(ErrorCode::internal, "a part of fovea cannot be loaded (", dlerror(),
         "). Install fovea again, whole.");
  }
  return reinterpret_cast<const void* (*)()>(entry)();
}

}  // namespace fovea
