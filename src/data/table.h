#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace fovea {

// Reads the named columns of a CSV file, row by row, as a program or a spreadsheet saved it:
// commas, semicolons or tabs, quotes, a BOM, any line ending, empty rows, and a title above the
// header.
class TableReader {
 public:
  // The header is the first row with all of `columns`, which are in lower case.
  TableReader(std::filesystem::path file, std::vector<std::string> columns);

  // Moves to the next row that is not empty. False at the end.
  bool next();
  // `column` counts in the list that the constructor was given.
  [[nodiscard]] const std::string& text(std::size_t column) const;
  // Finite, with a decimal point or a decimal comma.
  double number(std::size_t column);
  // "FILE:LINE" of the current row.
  [[nodiscard]] std::string place() const;

 private:
  bool find_header(char separator);
  bool read_row();
  std::string read_cell();
  void check_decimal_mark(const std::string& cell, std::size_t column);

  std::filesystem::path file_;
  std::vector<std::string> columns_;
  std::string content_;
  char separator_ = ',';
  std::vector<std::size_t> positions_;
  std::size_t header_cells_ = 0;

  std::size_t offset_ = 0;
  int next_line_ = 1;
  int line_ = 0;
  std::vector<std::string> cells_;

  char decimal_mark_ = 0;  // Once a number has shown it.
  std::string doubt_;      // An error for the first number that may have thousands marked.
  bool mark_is_certain_ = false;
};

}  // namespace fovea
