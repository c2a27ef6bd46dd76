#include "backends/cpu/onednn/merge_factors.h"

#include <oneapi/dnnl/dnnl.hpp>
#include <utility>

#include "backends/cpu/onednn/threads.h"
#include "graph/low_rank.h"

namespace fovea::cpu {
namespace {

// Changes the length of one of a kernel's two channel axes. `factor` is [new length, old length],
// or the reverse if it is `transposed`.
Tensor mode_product(const Tensor& kernel, int axis, const Tensor& factor, bool transposed) {
  const std::int64_t rank = kernel.shape[axis];
  const std::int64_t length = factor.shape[transposed ? 1 : 0];
  const std::int64_t slices = axis == 0 ? 1 : kernel.shape[0];
  const std::int64_t columns = std::ssize(kernel.values) / slices / rank;
  Tensor product{kernel.shape, std::vector<float>(slices * length * columns)};
  product.shape[axis] = length;
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    const dnnl::status status =
        dnnl::sgemm(transposed ? 'T' : 'N', 'N', length, columns, rank, 1, factor.values.data(),
                    factor.shape[1], &kernel.values[slice * rank * columns], columns, 0,
                    &product.values[slice * length * columns], columns);
    dnnl::error::wrap_c_api(static_cast<dnnl_status_t>(status), "could not multiply out factors");
  }
  return product;
}

}  // namespace

Weights multiply_out_factors(const Graph& graph, Weights weights) {
  const OneDnnThreads one_thread(1);  // Rounding must not depend on the machine's cores.
  for (const Node& layer : graph.nodes()) {
    const FactorNames names(layer.name);
    auto core = weights.extract(names.core);
    if (core.empty()) continue;
    Tensor kernel = std::move(core.mapped());
    const int input_axis = layer.as<op::Conv>().transposed ? 0 : 1;
    for (const int axis : {1, 0}) {  // The many small products come while the kernel is small.
      const auto factor = weights.extract(axis == input_axis ? names.in : names.out);
      if (!factor.empty()) kernel = mode_product(kernel, axis, factor.mapped(), axis == input_axis);
    }
    Tensor& base = weights[layer.name + ".weight"];
    for (std::size_t i = 0; i < base.values.size(); ++i) kernel.values[i] += base.values[i];
    base = std::move(kernel);
  }
  return weights;
}

}  // namespace fovea::cpu
