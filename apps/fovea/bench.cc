#include <format>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "common/command.h"
#include "fovea/benchmark.h"

namespace fovea::cli {
namespace {

struct BenchFlags {
  std::string model;
  double seconds = 1;
  RunFlags run;
};

nlohmann::ordered_json to_json(Size size) {
  return {{"width", size.width}, {"height", size.height}};
}

int bench(const BenchFlags& flags) {
  const Predictor predictor = flags.run.load(flags.model);
  const std::string_view precision = to_string(predictor.precision());
  const Benchmark b =
      benchmark(predictor, {.threads = flags.run.threads, .seconds = flags.seconds});
  if (flags.run.json) {
    print_json({{"model", flags.model},
                {"parameters", predictor.parameter_count()},
                {"precision", precision},
                {"cpu", b.cpu},
                {"instructions", b.instructions},
                {"threads", b.threads},
                {"picture", to_json(b.picture)},
                {"input", to_json(b.input)},
                {"decode_ms", b.decode_ms},
                {"network_ms", b.network_ms},
                {"map_ms", b.map_ms},
                {"network_threads_ms", b.network_threads_ms},
                {"latency_ms", b.latency_ms},
                {"images_per_second", b.images_per_second}});
    return kAllDone;
  }
  std::cout << std::format("{} in {}; {} ({})\n", printable(flags.model), precision, b.cpu,
                           b.instructions)
            << std::format("A {}x{} JPEG, seen at {}x{}, to a PNG map\n", b.picture.width,
                           b.picture.height, b.input.width, b.input.height)
            << std::format("On one thread:\n  decode  {:7.1f} ms\n  network {:7.1f} ms\n",
                           b.decode_ms, b.network_ms)
            << std::format("  map     {:7.1f} ms\n", b.map_ms)
            << std::format("With --threads {}:\n  network {:7.1f} ms\n  alone   {:7.1f} ms\n",
                           b.threads, b.network_threads_ms, b.latency_ms)
            << std::format("  batch   {:7.1f} pictures a second\n", b.images_per_second);
  return kAllDone;
}

}  // namespace

Action declare_bench(CLI::App& command) {
  const auto flags = std::make_shared<BenchFlags>();
  declare_model(command, flags->model);
  command.add_option("--seconds", flags->seconds, "How long to spend on each measurement [1]");
  flags->run.declare(command);
  command.footer("Example:\n  fovea bench --precision fp32");
  return [flags] { return bench(*flags); };
}

}  // namespace fovea::cli
