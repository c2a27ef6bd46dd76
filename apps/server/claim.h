// A part of a total that threads share, which is given back at the end.
#pragma once

#include <atomic>
#include <cstdint>

namespace fovea::cli {

class Claim {
 public:
  explicit Claim(std::atomic<std::uint64_t>& total) : total_(total) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { total_ -= own_; }

  std::uint64_t add(std::uint64_t amount) {  // Returns the new total.
    own_ += amount;
    return total_ += amount;
  }

 private:
  std::atomic<std::uint64_t>& total_;
  std::uint64_t own_ = 0;
};

}  // namespace fovea::cli
