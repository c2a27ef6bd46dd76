#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace fovea {

// In strings, since a path takes several times the memory and a batch may have millions.
struct Input {
  std::string file;
  std::string name;  // A relative path that no other input has, to name the outputs by.
};

// The pictures that `arguments` name, each once, and those in its folders, in the order of their
// paths. Searching a folder does not enter those in `skipped`. What cannot be read is listed too,
// so that opening it gives the error.
std::vector<Input> find_inputs(const std::vector<std::filesystem::path>& arguments,
                               const std::vector<std::filesystem::path>& skipped);

// Spells each entry of a folder in one way, by resolving the links in the folder's path.
class EntryPaths {
 public:
  std::string operator()(const std::filesystem::path& file);

 private:
  std::map<std::string, std::string> folders_;
};

}  // namespace fovea
