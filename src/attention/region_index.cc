#include "attention/region_index.h"

#include <set>

namespace fovea {

namespace fs = std::filesystem;

RegionIndex::RegionIndex(const std::vector<NamedBox>& regions) {
  for (std::size_t i = 0; const NamedBox& region : regions) {
    const std::string end = fs::path(region.image).lexically_normal().relative_path();
    by_suffix_[region.image.empty() ? "" : '/' + end].push_back(i++);
  }
}

std::vector<std::size_t> RegionIndex::find(const fs::path& picture) const {
  std::set<std::size_t> indices;
  const auto add = [&](std::string_view end) {
    if (const auto found = by_suffix_.find(end); found != by_suffix_.end())
      indices.insert(found->second.begin(), found->second.end());
  };
  add("");
  const fs::path whole = fs::absolute("." / picture).lexically_normal();
  for (const std::string& path : {whole.string(), fs::path(whole).replace_extension().string()}) {
    for (auto at = path.find('/'); at != std::string::npos; at = path.find('/', at + 1))
      add(std::string_view(path).substr(at));
  }
  return {indices.begin(), indices.end()};
}

bool NamedBox::is_for(const fs::path& picture) const {
  return !RegionIndex({*this}).find(picture).empty();
}

}  // namespace fovea
