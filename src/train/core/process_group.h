// The collective operations of data-parallel training, apart from MPI.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>

namespace fovea {

// The processes that train one model together. The default is one, alone. All of them call
// `all_reduce` and `broadcast` at the same points.
struct ProcessGroup {
  int rank = 0;
  int size = 1;
  int local_rank = 0;
  int local_size = 1;
  // Replaces each value with its sum over the processes.
  std::function<void(std::span<float>)> all_reduce = [](std::span<float>) {};
  // Replaces the bytes with the root's.
  std::function<void(std::string&)> broadcast = [](std::string&) {};

  // The root alone reads and writes checkpoints and models.
  [[nodiscard]] bool is_root() const { return rank == 0; }
  // The processes take pictures in turn.
  [[nodiscard]] bool owns(std::size_t i) const { return std::cmp_equal(i % size, rank); }
};

}  // namespace fovea
