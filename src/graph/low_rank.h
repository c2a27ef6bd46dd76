// Kernels that are learned and stored as low-rank factors. The decomposition is Tucker's over the
// two channel axes (Kim et al. 2016):
//
//   kernel[o, i, y, x] = base[o, i, y, x] + sum over a, b of out[o, b] core[b, a, y, x] in[a, i]
//
// A pretrained base makes this LoRA (Hu et al. 2022). Without a base, it is zero. A graph knows
// nothing of factors: they are tensors beside its own, and prediction multiplies them out.
#pragma once

#include <string>
#include <string_view>

#include "base/random.h"
#include "graph/graph.h"

namespace fovea {

// The names of a layer's factors. `in` and `out` are the kernels of 1x1 convs, and either may be
// absent. `core` is laid out as the layer's own kernel is.
struct FactorNames {
  explicit FactorNames(const std::string& layer);
  std::string in;
  std::string core;
  std::string out;
};

bool is_factor(std::string_view tensor_name);

// The lengths of a and b. One that is no less than the layer's channels leaves that axis whole.
struct Ranks {
  int inputs = 1;
  int outputs = 1;
};

// Gives `layer` random factors. With `keep_base`, their product starts at zero. Otherwise they
// replace its kernel, and preserve a signal's variance through a ReLU.
void factorise(const Graph& graph, const Node& layer, Ranks ranks, bool keep_base, Random& random,
               Weights& weights);

// The tensors that `weights` must hold: the graph's own, any factors that it has, and for those
// layers a base only if it has one. Throws Error, with the cause alone, for an impossible core.
std::vector<Parameter> stored_parameters(const Graph& graph, const Weights& weights);

}  // namespace fovea
