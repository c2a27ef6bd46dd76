// Times published networks, with the weights that ship, on oneDNN beside LibTorch in fp32.
// Usage: bench-backends [NAME]...

#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <chrono>
#include <format>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "backends/cpu/cpu_backend.h"
#include "backends/torch/torch_ops.h"
#include "base/parallel.h"
#include "common/command.h"
#include "fovea/image.h"
#include "imgproc/cpu_features.h"
#include "networks/architectures.h"
#include "predict/registry.h"

namespace fovea {
namespace {

constexpr int kRounds = 9;

struct Contender {
  std::string name;
  std::function<void()> run;
  std::vector<double> ms = {};
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare(const std::string& name, int threads) {
  const Model model = load_model(name);
  const Weights weights = merge_factors(model.graph, model.weights);
  const Image image = Image::open(FOVEA_SOURCE_DIR "/examples/astronaut.jpg");
  const Rgb seen = model.input.arrange(image.rgb(model.input.size_for(image.size())));
  const Size size = seen.size;
  Tensor input{{size.height, size.width, 3}, std::vector<float>(seen.values.size())};
  model.input.normalisation().apply(seen, input.values);

  at::set_num_threads(threads);
  const c10::InferenceMode no_gradients;
  TorchWeights tensors = to_torch(weights);
  for (auto& [key, tensor] : tensors) {                 // Or LibTorch would do this in every call.
    const bool is_dense = tensor.numel() > 10'000'000;  // It runs as a matrix, in plain order.
    if (tensor.dim() == 4 && !is_dense) tensor = tensor.contiguous(at::MemoryFormat::ChannelsLast);
  }
  const at::Tensor batch = to_torch(input).permute({2, 0, 1}).unsqueeze(0);
  std::vector<Contender> contenders = {
      {"LibTorch, fp32", [&] { run_in_torch(model.graph, tensors, batch); }}};
  for (const Precision precision : {Precision::fp32, Precision::bf16, Precision::int8}) {
    if (!cpu_supports(precision) || (precision == Precision::int8 && model.calibration.empty()))
      continue;
    contenders.push_back(
        {std::format("oneDNN, {}", to_string(precision)),
         [&, engine = cpu_backend().compile(model.graph, weights, precision, model.calibration)] {
           std::ignore = engine->run_on(input, threads);
         }});
  }

  // They take turns, so that a slow spell of the machine falls on all. Round 0 warms up.
  for (int round = 0; round <= kRounds; ++round) {
    for (Contender& contender : contenders) {
      const auto start = std::chrono::steady_clock::now();
      contender.run();
      const auto time = std::chrono::steady_clock::now() - start;
      if (round > 0)
        contender.ms.push_back(std::chrono::duration<double, std::milli>(time).count());
    }
  }
  std::cout << std::format("{} at {}x{}, {} threads, {}, median of {} rounds\n", name, size.width,
                           size.height, threads, cpu_features().name(), kRounds);
  for (const Contender& contender : contenders) {
    std::cout << std::format("{:16}{:8.1f} ms{:7.2f} times as fast\n", contender.name,
                             median(contender.ms), median(contenders[0].ms) / median(contender.ms));
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) try {
  fovea::cli::keep_freed_memory();  // Or LibTorch would fault in the pages of every map.
  std::vector<std::string> names(argv + 1, argv + argc);
  if (names.empty()) names = fovea::published_network_names();
  for (const std::string& name : names) fovea::compare(name, fovea::resolve_threads(0));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
