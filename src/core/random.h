#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace fovea {

// Random numbers that are the same with every standard library, which its distributions are not.
class Random {
 public:
  // One seed has many independent streams, such as one for each step of training.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : engine_(seeded(seed, stream)) {}

  std::uint64_t bits() { return engine_(); }
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
  }
  std::size_t below(std::size_t count) { return bits() % count; }

 private:
  static std::mt19937_64 seeded(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq sequence{seed, seed >> 32U, stream, stream >> 32U};
    return std::mt19937_64(sequence);
  }

  std::mt19937_64 engine_;
};

}  // namespace fovea
