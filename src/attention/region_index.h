// Looks up named regions by their picture's path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "fovea/attention.h"

namespace fovea {

// Finds a picture's regions among those of a whole batch, without asking each.
class RegionIndex {
 public:
  explicit RegionIndex(const std::vector<NamedBox>& regions);

  // The indices of those that are for `picture`, in order.
  [[nodiscard]] std::vector<std::size_t> find(const std::filesystem::path& picture) const;

 private:
  std::map<std::string, std::vector<std::size_t>, std::less<>> by_suffix_;
};

}  // namespace fovea
