#include "predict/bundled.h"

#include <bundled_models.h>

#ifdef __APPLE__
#define FOVEA_CONSTANTS "__TEXT,__const"
#else
#define FOVEA_CONSTANTS ".rodata"
#endif

// In bundled_models.h, CMake defines FOVEA_MODELS(X) as X(name, "path") for each file.

// clang-format off
// NOLINTBEGIN(*-c-arrays): only the assembler knows the length.
#define FOVEA_EMBED(name, path)                                                                 \
  asm(".pushsection " FOVEA_CONSTANTS "\n"                                                      \
      ".balign 64\n"                                                                            \
      "fovea_" #name "_begin:\n"                                                                \
      ".incbin \"" path "\"\n"                                                                  \
      "fovea_" #name "_end:\n"                                                                  \
      ".popsection\n");                                                                         \
  extern const char name##_begin[] asm("fovea_" #name "_begin") __attribute__((visibility("hidden"))); \
  extern const char name##_end[] asm("fovea_" #name "_end") __attribute__((visibility("hidden")));
FOVEA_MODELS(FOVEA_EMBED)
// NOLINTEND(*-c-arrays)
// clang-format on

std::string_view fovea::bundled_model([[maybe_unused]] std::string_view name) {
#define FOVEA_FIND(own, path) \
  if (name == #own) return {own##_begin, own##_end};
  FOVEA_MODELS(FOVEA_FIND)
  return {};
}
