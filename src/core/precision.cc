#include "fovea/precision.h"

#include "core/fail.h"

namespace fovea {

std::string_view to_string(Precision precision) {
  if (precision == Precision::automatic) return "auto";
  return precision == Precision::bf16 ? "bf16" : "fp32";
}

Precision parse_precision(std::string_view name) {
  for (const Precision precision : {Precision::automatic, Precision::fp32, Precision::bf16}) {
    if (name == to_string(precision)) return precision;
  }
  fail(ErrorCode::invalid_argument, "precision \"", name,
       "\" is not available. Give auto, fp32 or bf16.");
}

}  // namespace fovea
