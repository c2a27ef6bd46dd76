// An index of picture files by the names that exports may give them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "fovea/import.h"
#include "import/source.h"

namespace fovea {

// Finds the picture for a stimulus's name, which may be a file's name, a stem, a path or a URL.
class PictureIndex {
 public:
  PictureIndex(const Sources& files, const ImportOptions& options);

  [[nodiscard]] bool knows(const std::string& stimulus) const;
  // The name under which the user gave its file, or empty.
  [[nodiscard]] std::string given_as(const std::string& stimulus) const;
  [[nodiscard]] const std::map<std::string, std::filesystem::path>& given() const { return given_; }
  // Among the files. Empty if none fits. Throws Error if several fit equally.
  [[nodiscard]] std::filesystem::path search(const std::string& stimulus) const;
  [[nodiscard]] std::filesystem::path only_picture() const;  // Empty unless there is just one.
  // The first of `stimuli` whose name is nearly that of a picture outside `used`, and that picture.
  [[nodiscard]] std::optional<std::pair<std::string, std::filesystem::path>> find_near_match(
      const std::set<std::string>& stimuli, const std::set<std::filesystem::path>& used) const;

 private:
  std::map<std::string, std::filesystem::path> given_;
  std::multimap<std::string, std::filesystem::path> by_stem_;  // In lower case.
};

// A stimulus's name as a path: with forward slashes, and less what Tobii adds to a URL.
std::filesystem::path stimulus_path(std::string name);

}  // namespace fovea
