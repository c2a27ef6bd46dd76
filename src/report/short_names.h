// Shortens paths, so that a report does not show its author's folders.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace fovea {

// For a page that will be passed on. Each absolute path among `names` becomes its shortest ending
// that no other has. The rest stay as they are.
std::map<std::string, std::string> shorten_paths(const std::vector<std::string>& names);

}  // namespace fovea
