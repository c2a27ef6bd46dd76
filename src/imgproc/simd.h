#pragma once

#include <cstddef>  // Defines __GLIBC__.

// Compiles a function again for AVX2 and for AVX-512, and lets the loader choose by the CPU it
// finds.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define FOVEA_VECTORISED \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOVEA_VECTORISED
#endif
