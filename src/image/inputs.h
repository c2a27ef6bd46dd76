#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fovea {

struct Input {
  std::filesystem::path file;
  std::string name;  // A relative path that no other input has, to name the outputs by.
};

// The pictures that `arguments` name, each once, and those in its folders, in the order of their
// paths. Searching a folder does not enter those in `skipped`. What cannot be read is listed too,
// so that opening it gives the error.
std::vector<Input> find_inputs(const std::vector<std::filesystem::path>& arguments,
                               const std::vector<std::filesystem::path>& skipped);

// `file` with the links in its folder resolved: one spelling for each entry of a folder.
std::filesystem::path entry_path(const std::filesystem::path& file);

}  // namespace fovea
