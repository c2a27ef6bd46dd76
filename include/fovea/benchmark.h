// Times a model on this machine, as `fovea bench` does.
#pragma once

#include <string>

#include "fovea/predictor.h"

namespace FOVEA_API fovea {

struct BenchmarkOptions {
  int threads = 0;     // 0 for every core.
  double seconds = 1;  // For each of the measurements.
};

// Times on a generated 1024x768 JPEG in memory, after a warm-up. Milliseconds are medians.
struct Benchmark {
  std::string cpu;
  std::string instructions;  // Those that oneDNN chose.
  int threads = 0;
  Size picture;
  Size input;  // Of the network.

  // The steps of one picture, on one thread.
  double decode_ms = 0;
  double network_ms = 0;  // With the input and output stages.
  double map_ms = 0;      // Enlarging, and encoding the PNG.

  double network_threads_ms = 0;  // The second step alone, on all the threads.
  double latency_ms = 0;          // All three steps, for one picture on all the threads.
  double images_per_second = 0;   // All three steps, with a picture on each thread.
};

Benchmark benchmark(const Predictor& predictor, const BenchmarkOptions& options = {});

}  // namespace FOVEA_API fovea
