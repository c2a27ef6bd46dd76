// Reads a data set's fixations.csv.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "dataset/name_table.h"
#include "fovea/dataset.h"
#include "fovea/fixation.h"
#include "tables/table.h"

namespace fovea {

// A data set's fixations.csv, row by row.
class FixationTable {
 public:
  explicit FixationTable(const Dataset& data);  // It needs only the folder and the pictures.
  FixationTable(const FixationTable&) = delete;
  FixationTable& operator=(const FixationTable&) = delete;

  bool next() { return table_.next(); }
  Table& cells() { return table_; }  // For the other columns.

  // Of the current row.
  [[nodiscard]] std::size_t stimulus() const;  // Its index. Throws Error if the set has none such.
  Point point() { return table_.point(x_, y_); }
  [[nodiscard]] std::string_view observer() const { return table_.text(observer_); }

 private:
  TextFile file_;
  Table table_;
  std::size_t image_;
  std::size_t x_;
  std::size_t y_;
  Column observer_;
  std::map<std::string, std::size_t, std::less<>> indices_;
};

// For each stimulus, its rows in their order. A Dataset holds only what scoring needs, so this
// reads the table again.
std::vector<std::vector<Fixation>> read_all_columns(const Dataset& data, NameTable& observers,
                                                    NameTable& trials);

}  // namespace fovea
