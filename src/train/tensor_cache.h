// A disk cache of tensors, with least-recently-used eviction.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "io/safetensors.h"

namespace fovea {

// Tensors on disk, within a budget. To make room, it deletes the least recently used files of other
// runs. It never deletes this run's: an epoch reads them all in turn, so each would be gone just
// before it was needed. Once those fill the budget, the rest are computed every time.
class TensorCache {
 public:
  TensorCache(std::filesystem::path folder, std::uint64_t budget_bytes);

  // The tensor of this name, which is computed if it is missing or damaged. It has four dimensions,
  // and is rounded as `storage` rounds a kernel either way, so that no result depends on what was
  // cached. Several threads may call this at once.
  Tensor get(const std::filesystem::path& name, Storage storage,
             const std::function<Tensor()>& compute);

 private:
  // Counts the file as this run's, if room can be made for it.
  bool claim(const std::filesystem::path& file, std::uint64_t bytes);

  std::filesystem::path folder_;
  std::uint64_t budget_;
  std::mutex mutex_;
  std::uint64_t total_ = 0;
  std::set<std::filesystem::path> claimed_;
  // Of the files that were there before.
  std::map<std::filesystem::path, std::uint64_t> sizes_;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path> oldest_first_;
};

}  // namespace fovea
