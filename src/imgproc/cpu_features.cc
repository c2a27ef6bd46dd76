#include "imgproc/cpu_features.h"

#include <hwy/targets.h>
#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include <cstdlib>
#include <string>

#include "base/text.h"

namespace fovea {
namespace {

// NOLINTBEGIN(readability-implicit-bool-conversion): the built-in gives an int in GCC alone.
CpuFeatures detect_features() {
  CpuFeatures cpu;
#ifdef __x86_64__
  const char* variable = std::getenv("ONEDNN_MAX_CPU_ISA");
  const std::string cap = lower_case(variable != nullptr ? variable : "");
  const bool below_avx2 = cap == "sse41" || cap == "avx";
  const bool below_avx512 = below_avx2 || cap.starts_with("avx2");
  const bool below_vnni = below_avx2 || cap == "avx2" || cap == "avx512_core";
  const bool below_bf16 = below_avx512 || below_vnni || cap == "avx512_core_vnni";
  if (below_avx512) hwy::DisableTargets((below_avx2 ? HWY_AVX2 : HWY_AVX3) * 2 - 1);
  __builtin_cpu_init();
  cpu.avx2 = !below_avx2 && __builtin_cpu_supports("avx2");
  cpu.avx512 = !below_avx512 && __builtin_cpu_supports("avx512vl");
  cpu.dot_product = !below_vnni && (cpu.avx512 ? __builtin_cpu_supports("avx512vnni")
                                               : __builtin_cpu_supports("avxvnni"));
  cpu.bf16 = !below_bf16 && __builtin_cpu_supports("avx512bf16");
  cpu.amx = cpu.bf16 && cap != "avx512_core_bf16" && __builtin_cpu_supports("amx-int8");
#elif defined(__aarch64__) && defined(__linux__)
  cpu.neon = true;
  cpu.dot_product = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
  return cpu;
}
// NOLINTEND(readability-implicit-bool-conversion)

}  // namespace

std::string_view CpuFeatures::name() const {
  if (amx) return "amx";
  if (bf16) return "avx512_bf16";
  if (avx512) return dot_product ? "avx512_vnni" : "avx512";
  if (avx2) return dot_product ? "avx2_vnni" : "avx2";
  if (neon) return dot_product ? "neon_dotprod" : "neon";
  return "other";
}

const CpuFeatures& cpu_features() {
  static const CpuFeatures features = detect_features();
  return features;
}

}  // namespace fovea
