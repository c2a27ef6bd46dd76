// Multi-head attention from oneDNN's matmul and softmax, in blocks whose scores fit in the cache.
#pragma once

#include <span>

#include "backends/cpu/onednn/program.h"

namespace fovea::cpu {

// softmax(Q K^T / sqrt(width of a head)) V, for each head. All four maps are channels-last.
void add_attention(Program& program, std::span<const Program::Buffer> inputs, int heads,
                   const Program::Buffer& out);

}  // namespace fovea::cpu
