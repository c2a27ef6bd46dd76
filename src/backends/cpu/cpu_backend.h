// The backend that predicts: oneDNN's primitives in fp32, bf16 or int8, with a few kernels of our
// own. docs/architecture.md describes its steps.
#pragma once

#include <string>

#include "backends/backend.h"

namespace fovea {

const Backend& cpu_backend();

bool cpu_supports(Precision precision);

// The instructions that oneDNN chose for this CPU, such as "avx2".
std::string cpu_instruction_set();

}  // namespace fovea
