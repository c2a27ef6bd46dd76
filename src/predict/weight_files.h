// Where the weights of the published networks are looked for.
#pragma once

#include <filesystem>
#include <string_view>

namespace fovea {

// Where a user's own training of the network goes. It may not exist.
std::filesystem::path trained_file(std::string_view name);

// That file, or else the one that ships with fovea. Empty if there is neither.
std::filesystem::path find_weights_file(std::string_view name);

}  // namespace fovea
