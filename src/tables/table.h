// A reader for CSV and TSV, and the quoting of a cell.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/raster.h"
#include "tables/text_file.h"

namespace fovea {

// A column's place, or nothing for one that the table lacks, whose cells read as empty.
using Column = std::optional<std::size_t>;

// Reads a table row by row, as a program or a spreadsheet saved it: commas, semicolons or tabs,
// quotes, any line ending, empty rows, and a title above the header. Columns are found by name,
// whatever its case, spaces, underscores and brackets.
class Table {
 public:
  using Names = std::initializer_list<std::string_view>;

  // The header is the first row with all of `columns`. `file` outlives the table.
  static std::optional<Table> find(const TextFile& file, Names columns);
  static Table open(const TextFile& file, Names columns);  // Throws Error if there is none.

  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  // The column with the first of these names that the table has.
  [[nodiscard]] Column column(Names names) const;
  // Those of the other columns that have one.
  [[nodiscard]] std::vector<std::string> names_except(std::initializer_list<Column> used) const;
  // Throws Error if there is none. From now on, so does a row that ends before this column.
  std::size_t require(Names names);
  // For a file whose rows are of several kinds, and so of any length.
  void allow_any_length() { any_length_ = true; }

  // Moves to the next row that is not empty, nor the header again. False at the end.
  bool next();
  [[nodiscard]] std::string_view text(Column column) const;
  // Finite, with a decimal point or a decimal comma, and any marks that can only be of thousands.
  double number(std::size_t column);
  // Nothing for a cell that marks a missing value: empty, ".", "-", "NA" or "NaN".
  std::optional<double> optional_number(Column column);
  // The same for coordinates, where 126.702 cannot be thousands.
  Point point(std::size_t x, std::size_t y);
  std::optional<Point> optional_point(Column x, Column y);
  // From 1 or 0, or true or false in any case.
  [[nodiscard]] bool flag(std::size_t column) const;

  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::string place() const;  // "FILE:LINE"

 private:
  Table(const TextFile& file, char separator) : file_(&file), separator_(separator) {}
  [[nodiscard]] bool ends_cell(char c) const {
    return c == separator_ || c == '\r' || c == '\n' || c == '\0';
  }
  bool read_row();
  void read_cell(std::string& cell);
  [[nodiscard]] std::size_t closing_quote() const;
  void check_decimal_mark(std::size_t column, std::string_view cell);
  Point as_coordinates(Point point, Column x, Column y);

  const TextFile* file_;
  char separator_;
  std::vector<std::string> header_;
  std::size_t least_cells_ = 0;
  bool any_length_ = false;

  std::size_t offset_ = 0;
  std::size_t next_line_ = 1;
  std::size_t line_ = 0;
  std::vector<std::string> cells_;

  char decimal_mark_ = 0;        // Once a number has shown it.
  std::string ambiguity_error_;  // An error for the first number that may have thousands marked.
  bool mark_is_certain_ = false;
};

inline const Table::Names kObserverColumns = {"observer",         "participant", "participant id",
                                              "participant name", "subject",     "subject id",
                                              "subject nr",       "subj"};

// What is compared of a column's name.
std::string column_key(std::string_view name);

// Text as a cell of a comma-separated file. What a spreadsheet would run as a formula gets an
// apostrophe before it, which Table takes off again.
std::string csv_cell(std::string_view text);

}  // namespace fovea
