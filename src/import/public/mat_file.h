// Reads MATLAB's MAT files, through matio.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "fovea/raster.h"

struct matvar_t;

namespace fovea {

// A variable of a MAT file, or a part of one. Whatever is not as asked throws Error.
class MatValue {
 public:
  // The first variable with one of these names, or with no names the first struct.
  static MatValue read(const std::filesystem::path& file,
                       const std::vector<std::string>& names = {});

  [[nodiscard]] std::size_t count() const;  // Of its elements.
  [[nodiscard]] MatValue cell(std::size_t index) const;
  [[nodiscard]] MatValue field(const std::string& name, std::size_t index = 0) const;
  [[nodiscard]] std::string text() const;
  // Of any numeric class, or sparse. Unless it is empty, it has at least `least_columns`.
  [[nodiscard]] Field matrix(int least_columns = 1) const;

 private:
  struct Root;
  MatValue(std::shared_ptr<const Root> root, matvar_t* value);
  [[noreturn]] void fail_to_find(const std::string& what) const;

  std::shared_ptr<const Root> root_;
  matvar_t* value_;
};

}  // namespace fovea
