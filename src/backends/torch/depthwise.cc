#include "backends/torch/depthwise.h"

#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include <functional>

#include "backends/torch/depthwise_kernels.h"

namespace fovea {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

DepthwiseJob describe_job(const at::Tensor& x, const at::Tensor& taps, std::int64_t stride) {
  const auto size = [&](std::int64_t step) {
    return Size{static_cast<int>((x.size(3) - 1) / step + 1),
                static_cast<int>((x.size(2) - 1) / step + 1)};
  };
  return {x.size(0),
          x.size(1),
          size(1),
          size(stride),
          static_cast<int>(taps.size(0)),
          static_cast<int>(stride),
          x.scalar_type() == at::kBFloat16};
}

// Threads divide the channels, so that no sum depends on their number.
void in_parallel(const DepthwiseJob& job, const std::function<void(const DepthwiseJob&)>& run) {
  constexpr std::int64_t kGroup = 32;
  at::parallel_for(0, (job.channels + kGroup - 1) / kGroup, 1,
                   [&](std::int64_t first, std::int64_t end) {
                     DepthwiseJob own = job;
                     own.first = first * kGroup;
                     own.end = std::min(job.channels, end * kGroup);
                     run(own);
                   });
}

// `taps` are [height, width, channels].
struct DepthwiseFunction : torch::autograd::Function<DepthwiseFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& taps,
                            const at::Tensor& bias, std::int64_t stride) {
    context->save_for_backward({x, taps});
    context->saved_data["stride"] = stride;
    const DepthwiseJob job = describe_job(x, taps, stride);
    at::Tensor y = at::empty({job.pictures, job.channels, job.output.height, job.output.width},
                             x.options(), kChannelsLast);
    in_parallel(job, [&](const DepthwiseJob& own) {
      depthwise_forward(own, x.const_data_ptr(), taps.const_data_ptr<float>(),
                        bias.const_data_ptr<float>(), y.data_ptr());
    });
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    const at::Tensor& taps = saved[1];
    const at::Tensor gradient = outputs[0].contiguous(kChannelsLast);
    variable_list found = {context->needs_input_grad(0) ? at::empty_like(x) : at::Tensor(),
                           at::zeros_like(taps), taps.new_zeros({x.size(1)}), at::Tensor()};
    const DepthwiseGradients gradients{found[0].defined() ? found[0].data_ptr() : nullptr,
                                       found[1].data_ptr<float>(), found[2].data_ptr<float>()};
    in_parallel(describe_job(x, taps, context->saved_data["stride"].toInt()),
                [&](const DepthwiseJob& own) {
                  depthwise_backward(own, x.const_data_ptr(), taps.const_data_ptr<float>(),
                                     gradient.const_data_ptr(), gradients);
                });
    return found;
  }
};

}  // namespace

bool has_own_depthwise(const op::Conv& conv, const at::Tensor& x, const at::Tensor& kernel) {
  const Window window = conv.window;
  return x.is_cpu() && conv.groups > 1 && conv.groups == x.size(1) &&
         conv.groups == kernel.size(0) && (window.kernel == 3 || window.kernel == 5) &&
         window.padding == window.kernel / 2 && window.stride <= 2 && window.dilation == 1;
}

at::Tensor own_depthwise(const at::Tensor& x, const at::Tensor& kernel, const at::Tensor& bias,
                         int stride) {
  return DepthwiseFunction::apply(x.contiguous(kChannelsLast),
                                  kernel.squeeze(1).permute({1, 2, 0}).contiguous(),
                                  bias.defined() ? bias : kernel.new_zeros({x.size(1)}), stride);
}

}  // namespace fovea
