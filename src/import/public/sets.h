// The readers of the public data sets, and what they share.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "dataset/study.h"
#include "import/source.h"

namespace fovea {

// The public set among `files`, as a study for each of its splits. Empty if there is none.
std::vector<Study> read_public_set(const Sources& files, const Sources& pictures);

// The rest is for the readers of each set.

// The files whose paths end as `pattern` says, in any case. `*` stands for any part of one name.
std::vector<std::filesystem::path> glob_files(const Sources& files, const std::string& pattern);

// A set's pictures, by stem.
class PicturesByStem {
 public:
  // Takes those that match the first of `patterns` that any do.
  PicturesByStem(const Sources& files, const std::vector<std::string>& patterns);

  [[nodiscard]] bool contains(const std::string& stem) const { return by_stem_.contains(stem); }
  // Throws Error unless there is exactly one. `folder` chooses among several with one stem.
  [[nodiscard]] Study::Picture picture(const std::string& stem,
                                       const std::string& folder = {}) const;

 private:
  std::multimap<std::string, std::filesystem::path> by_stem_;
};

// With its size as it is stored, which is what every public set's coordinates refer to.
Study::Picture stored_picture(const std::filesystem::path& file);

// Adds a fixation at each pixel above `threshold`. `source` is where the marks were read.
void add_marks(Study::Picture& picture, const Field& marks, double threshold,
               const std::filesystem::path& source);

// MATLAB's 1 is the middle of the first pixel.
constexpr Point from_matlab(double x, double y) { return {x - 0.5, y - 0.5}; }

// Each gives nothing if its files are not there.
using Reader = std::vector<Study> (*)(const Sources& files, const Sources& pictures);
std::vector<Study> read_nus(const Sources& files, const Sources& pictures);
std::vector<Study> read_salicon(const Sources& files, const Sources& pictures);
std::vector<Study> read_mit1003(const Sources& files, const Sources& pictures);
std::vector<Study> read_toronto(const Sources& files, const Sources& pictures);
std::vector<Study> read_fixation_locs(const Sources& files, const Sources& pictures);
std::vector<Study> read_dut_omron(const Sources& files, const Sources& pictures);
std::vector<Study> read_withheld(const Sources& files, const Sources& pictures);

}  // namespace fovea
