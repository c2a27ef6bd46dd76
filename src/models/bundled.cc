#include "models/bundled.h"

#ifdef FOVEA_DEFAULT_MODEL

#ifdef __APPLE__
#define FOVEA_CONSTANTS "__TEXT,__const"
#else
#define FOVEA_CONSTANTS ".rodata"
#endif

// clang-format off
asm(".pushsection " FOVEA_CONSTANTS "\n"
    "fovea_default_begin:\n"
    ".incbin \"" FOVEA_DEFAULT_MODEL "\"\n"
    "fovea_default_end:\n"
    ".popsection\n");
// clang-format on

// NOLINTBEGIN(*-c-arrays): only the assembler knows the length.
extern const char kDefaultBegin[] asm("fovea_default_begin") __attribute__((visibility("hidden")));
extern const char kDefaultEnd[] asm("fovea_default_end") __attribute__((visibility("hidden")));
// NOLINTEND(*-c-arrays)

std::string_view fovea::bundled_default_model() { return {kDefaultBegin, kDefaultEnd}; }

#else

std::string_view fovea::bundled_default_model() { return {}; }

#endif
