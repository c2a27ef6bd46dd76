// The vector instructions that kernels may use: the CPU's, as far as ONEDNN_MAX_CPU_ISA allows. So
// one variable caps both oneDNN's kernels and ours.
#pragma once

#include <string_view>

namespace fovea {

struct CpuFeatures {
  bool avx2 = false;
  bool avx512 = false;
  bool dot_product = false;  // Of four bytes, in the widest vectors: VNNI, or Arm's SDOT.
  bool bf16 = false;
  bool amx = false;
  bool neon = false;

  [[nodiscard]] std::string_view name() const;  // Such as "avx512_vnni".
};

// The first call also keeps Highway from choosing more.
const CpuFeatures& cpu_features();

}  // namespace fovea
