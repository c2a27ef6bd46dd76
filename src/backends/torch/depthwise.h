// A depthwise conv with gradients of our own. On a CPU, LibTorch's are half of a MobileNet's step.
#pragma once

#include <ATen/core/Tensor.h>

#include "graph/ops.h"

namespace fovea {

bool has_own_depthwise(const op::Conv& conv, const at::Tensor& x, const at::Tensor& kernel);

// As at::conv2d(). `kernel` and `bias` are fp32, and `bias` may be undefined.
at::Tensor own_depthwise(const at::Tensor& x, const at::Tensor& kernel, const at::Tensor& bias,
                         int stride);

}  // namespace fovea
