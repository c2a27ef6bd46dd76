// fovea-prepack MODEL STAGES NETWORK: a step of the build. It writes a model as the fused kernels
// run it, so that a start has nothing to fold, convert, quantise or hash. Both files are empty for
// a model that they cannot run.

#include <algorithm>
#include <iostream>
#include <ranges>

#include "backends/cpu/packing.h"
#include "graph/low_rank.h"
#include "io/files.h"
#include "model/model.h"

int main(int argc, char** argv) try {
  using namespace fovea;
  if (argc != 4) return 2;
  const Model model = decode_model(read_safetensors(argv[1]), argv[1]);
  const bool has_factors = std::ranges::any_of(std::views::keys(model.weights), is_factor);
  if (model.backbone || has_factors || !cpu::can_pack(model.graph, model.calibration)) {
    write_file(argv[2], "");
    write_file(argv[3], "");
    return 0;
  }
  const cpu::PackedNetwork packed =
      cpu::pack_network(model.input.normalisation(), model.graph, model.weights, model.calibration);
  write_file(argv[2], encode_stages(model));
  write_file(argv[3],
             {reinterpret_cast<const char*>(packed.data()), std::span(packed).size_bytes()});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
