#include "report/short_names.h"

#include <set>
#include <string_view>

namespace fovea {
namespace {

// From the shortest: c, b/c, a/b/c.
std::vector<std::string_view> list_suffixes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  std::vector<std::string_view> endings;
  for (std::size_t i = path.size(); i-- > 0;) {
    if (i == 0 || path[i - 1] == '/') endings.push_back(path.substr(i));
  }
  return endings;
}

}  // namespace

std::map<std::string, std::string> shorten_paths(const std::vector<std::string>& names) {
  std::map<std::string_view, int> counts;
  const std::set<std::string_view> distinct(names.begin(), names.end());
  for (const std::string_view name : distinct) {
    for (const std::string_view ending : list_suffixes(name)) ++counts[ending];
  }
  std::map<std::string, std::string> shortened;
  for (const std::string& name : names) {
    std::string& own = shortened[name] = name;
    if (!name.starts_with('/')) continue;
    for (const std::string_view ending : list_suffixes(name)) {
      if (counts.at(ending) > 1) continue;
      own = ending;
      break;
    }
  }
  return shortened;
}

}  // namespace fovea
