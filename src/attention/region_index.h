#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "fovea/regions.h"

namespace fovea {

// Finds a picture's regions among those of a whole batch, without asking each.
class RegionIndex {
 public:
  explicit RegionIndex(const std::vector<NamedBox>& regions);

  // The places of those that are for `picture`, in order.
  [[nodiscard]] std::vector<std::size_t> of(const std::filesystem::path& picture) const;

 private:
  std::map<std::string, std::vector<std::size_t>, std::less<>> by_end_;
};

}  // namespace fovea
