// LibTorch behind the Backend interface. It is the reference that the others are tested against.
#pragma once

#include "backends/backend.h"

namespace fovea {

// On the CPU, in fp32, and on as many threads as LibTorch is set to.
const Backend& torch_backend();

}  // namespace fovea
