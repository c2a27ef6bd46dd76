// Reads the boxes that teach a network to find heads.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "fovea/head.h"

namespace fovea {

// By a picture's file name, from a table of image, x, y, width and height. A row without a box
// says that its picture has no heads.
std::map<std::string, std::vector<Head>> read_head_labels(const std::filesystem::path& file);

}  // namespace fovea
