// Finds the pictures of a batch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace fovea {

// In strings, since a path takes several times the memory and a batch may have millions.
struct Input {
  std::string file;
  // What its outputs go by: its path below the argument that it was found under, until
  // name_outputs() makes that a name which no other input has.
  std::string name;
  std::uint64_t source = 0;  // A hash of where it is.
  bool is_argument = false;  // And not found in a folder.
  int number = 1;  // Among those that would share a name. From 2 on, the name ends with it.
};

struct SearchOptions {
  std::filesystem::path output_folder;
  std::vector<std::filesystem::path> skipped;  // Folders whose pictures are no inputs.
  bool keep_folders = false;                   // In the names of files that are arguments.
};

struct FoundInputs {
  std::vector<Input> inputs;
  std::size_t skipped = 0;  // The pictures in skipped folders that are no known outputs.
};
// The pictures that `arguments` name, each once, and those in its folders, in the order of their
// paths. Earlier outputs in a folder are left out, unless it holds nothing else. What cannot be
// read is listed too, so that opening it gives the error.
FoundInputs find_inputs(const std::vector<std::filesystem::path>& arguments,
                        const SearchOptions& options);

// Spells each entry of a folder in one way, by resolving the links in the folder's path.
class EntryPaths {
 public:
  std::string operator()(const std::filesystem::path& file);

 private:
  std::map<std::string, std::string> folders_;
};

}  // namespace fovea
