// Static memory planning for a program's buffers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

namespace fovea::cpu {

// Lays out buffers with known lifetimes in one block, reusing the room of those that have ended.
// It hands out offsets, and owns no memory.
class Arena {
 public:
  static constexpr std::size_t kAlignment = 64;

  std::size_t take(std::size_t bytes) {
    bytes = (bytes / kAlignment + 1) * kAlignment;
    std::size_t offset = 0;
    for (const auto& [begin, end] : taken_) {
      if (offset + bytes <= begin) break;
      offset = end;
    }
    taken_[offset] = offset + bytes;
    size_ = std::max(size_, offset + bytes);
    return offset;
  }

  void release(std::size_t offset) { taken_.erase(offset); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::map<std::size_t, std::size_t> taken_;  // From where each begins to where it ends.
  std::size_t size_ = 0;
};

}  // namespace fovea::cpu
