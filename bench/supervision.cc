// What it costs to supervise a batch: the same folder to maps, with and without a worker process.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <format>
#include <iostream>

#include "common/command.h"
#include "fovea/batch.h"
#include "io/partial.h"

namespace {

namespace fs = std::filesystem;

// In a process of its own, so that no run finds another's kernels compiled.
double time_batch(const fs::path& pictures, bool supervise) {
  const fovea::Partial out(fs::temp_directory_path(), fovea::Partial::Kind::folder);
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    const fovea::BatchOptions options{.folder = out.path(),
                                      .outputs = {fovea::Output::map},
                                      .threads = 2,
                                      .supervise = supervise};
    _exit(fovea::predict_files(fovea::Predictor(), {pictures}, options).failed == 0 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error("the batch failed");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("Give a folder of pictures.");
  constexpr int kRounds = 21;
  fovea::cli::keep_some_freed_memory();
  std::vector<double> seconds;
  std::vector<double> ratios;
  time_batch(argv[1], false);  // To warm up.
  for (int round = 0; round < kRounds; ++round) {
    const bool supervised_first = round % 2 == 0;
    const double first = time_batch(argv[1], supervised_first);
    const double second = time_batch(argv[1], !supervised_first);
    seconds.push_back(supervised_first ? second : first);
    ratios.push_back(supervised_first ? first / second : second / first);
  }
  std::cout << std::format(
      "{:.3f} s in one process, and {:.3f} times that with a worker (medians of {} rounds)\n",
      median(seconds), median(ratios), kRounds);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
