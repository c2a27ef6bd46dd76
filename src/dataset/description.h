// Reads and writes a data set's dataset.json.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace fovea {

// A data set's dataset.json.
struct Description {
  std::string name;
  std::optional<double> sigma_px;
};

Description read_description(const std::filesystem::path& file);
void write_description(const std::filesystem::path& file, const Description& description);

}  // namespace fovea
