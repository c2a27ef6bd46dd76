#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>

namespace fovea {

// The processes that train one model together. The default is one, alone. All of them call `sum`
// and `broadcast` at the same points.
struct Team {
  int rank = 0;
  int size = 1;
  int rank_on_machine = 0;
  int size_on_machine = 1;
  // Replaces each value with its sum over the processes.
  std::function<void(std::span<float>)> sum = [](std::span<float>) {};
  // Replaces the bytes with the leader's.
  std::function<void(std::string&)> broadcast = [](std::string&) {};

  // The leader alone reads and writes checkpoints and models.
  [[nodiscard]] bool leads() const { return rank == 0; }
  // The processes take pictures in turn.
  [[nodiscard]] bool takes(std::size_t i) const { return std::cmp_equal(i % size, rank); }
};

}  // namespace fovea
