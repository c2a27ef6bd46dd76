#include "backends/torch/depthwise.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/randn.h>

#include <array>

#include "testing/helpers.h"

namespace fovea {
namespace {

// The output, and the gradients of the input, the kernel and the bias.
template <typename Convolve>
std::array<at::Tensor, 4> differentiate(at::IntArrayRef shape, int side, const Convolve& convolve) {
  const at::Generator generator = at::detail::createCPUGenerator(1);
  const at::Tensor x = at::randn(shape, generator).requires_grad_();
  const at::Tensor kernel = at::randn({shape[1], 1, side, side}, generator).requires_grad_();
  const at::Tensor bias = at::randn({shape[1]}, generator).requires_grad_();
  const at::Tensor y = convolve(x, kernel, bias).to(at::kFloat);
  y.mul(at::randn(y.sizes(), generator)).sum().backward();
  return {y, x.grad(), kernel.grad(), bias.grad()};
}

void expect_libtorchs(at::IntArrayRef shape, int side, int stride, at::ScalarType type) {
  const auto expected = differentiate(shape, side, [&](auto& x, auto& kernel, auto& bias) {
    return at::conv2d(x, kernel, bias, stride, side / 2, 1, shape[1]);
  });
  const auto actual = differentiate(shape, side, [&](auto& x, auto& kernel, auto& bias) {
    return own_depthwise(x.to(type), kernel, bias, stride);
  });
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const at::Tensor error = actual.at(i).sub(expected.at(i)).norm().div(expected.at(i).norm());
    EXPECT_LT(error.item<double>(), type == at::kFloat ? 1e-5 : 1e-2)
        << shape << ' ' << side << ' ' << stride << ' ' << i;
  }
}

TEST(Depthwise, GivesLibTorchsOutputAndGradients) {
  for (const int side : {3, 5}) {
    for (const int stride : {1, 2}) {
      for (const at::ScalarType type : {at::kFloat, at::kBFloat16}) {
        expect_libtorchs({2, 75, 9, 14}, side, stride, type);
        expect_libtorchs({1, 3, 2, 1}, side, stride, type);
      }
    }
  }
}

}  // namespace
}  // namespace fovea
