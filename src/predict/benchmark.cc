#include "fovea/benchmark.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <functional>
#include <vector>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/random.h"
#include "imgproc/cpu_features.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double median_ms(double seconds, const std::function<void()>& work) {
  constexpr std::size_t kFewestRuns = 3;
  work();
  std::vector<double> times;
  for (const auto began = Clock::now();
       times.size() < kFewestRuns || seconds_since(began) < seconds;) {
    const auto start = Clock::now();
    work();
    times.push_back(1000 * seconds_since(start));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Enlarged noise, which compresses about as well as a photograph.
Rgb mottled(Size size) {
  Random random(1);
  Rgb noise({size.width / 12, size.height / 12});
  for (std::uint8_t& value : noise.values) value = static_cast<std::uint8_t>(random.bits());
  return resize(noise, size);
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

}  // namespace

Benchmark benchmark(const Predictor& predictor, const BenchmarkOptions& options) {
  constexpr double kMostSeconds = 3600;
  const double seconds = options.seconds;
  if (std::isnan(seconds) || seconds < 0 || seconds > kMostSeconds) {
    fail(ErrorCode::invalid_argument, "seconds is ", seconds, ". Give 0 to ", kMostSeconds, ".");
  }
  Benchmark result;
  result.cpu = cpu_name();
  result.instructions = cpu_features().name();
  result.threads = resolve_threads(options.threads);
  result.picture = {1024, 768};
  result.input = predictor.input_size(result.picture);

  const std::string jpeg = encode_jpeg(mottled(result.picture));
  const auto open = [&] { return Image::from_bytes(jpeg, "the benchmark's picture"); };
  const auto all_steps = [&](int threads) {
    encode_png(predictor.predict(open(), {.threads = threads}).heat_map());
  };

  Rgb small;
  result.decode_ms = median_ms(seconds, [&] { small = open().rgb(result.input); });
  const Image decoded = Image::from_pixels(small);
  Map grid;
  result.network_ms =
      median_ms(seconds, [&] { grid = predictor.predict(decoded, {.threads = 1}).grid(); });
  const Prediction prediction(grid, result.picture);
  result.map_ms = median_ms(seconds, [&] { encode_png(prediction.heat_map()); });

  const double one_ms = result.decode_ms + result.network_ms + result.map_ms;
  const auto count = static_cast<std::size_t>(1 + 1000 * seconds / one_ms) * result.threads;
  const auto start = Clock::now();
  parallel_for(count, result.threads, [&](std::size_t) { all_steps(1); });
  result.images_per_second = static_cast<double>(count) / seconds_since(start);

  result.network_threads_ms = median_ms(
      seconds, [&] { grid = predictor.predict(decoded, {.threads = result.threads}).grid(); });
  result.latency_ms = median_ms(seconds, [&] { all_steps(result.threads); });
  return result;
}

}  // namespace fovea
