// Prints the most int8 multiply-adds that a core does in a second with AVX-512 VNNI, or 0 without.

#include <algorithm>
#include <chrono>
#include <iostream>

namespace {

double measure_peak() {
  double peak = 0;
#ifdef __x86_64__
  constexpr int kLoops = 200'000;
  constexpr double kMultiplyAddsALoop = 12 * 64;
  for (int round = 0; round < 50 && __builtin_cpu_supports("avx512vnni"); ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kLoops; ++i) {
      // Twelve sums that do not wait for each other, in registers that only AVX-512 code uses.
      asm volatile(
          ".irp sum,16,17,18,19,20,21,22,23,24,25,26,27\n"
          "vpdpbusd %zmm30, %zmm31, %zmm\\sum\n"
          ".endr");
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    peak = std::max(peak, kLoops * kMultiplyAddsALoop / taken.count());
  }
#endif
  return peak;
}

}  // namespace

int main() { std::cout << measure_peak() << '\n'; }
