#include "data/table.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"

namespace fovea {
namespace {

constexpr int kMostRowsAboveHeader = 50;

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

}  // namespace

TableReader::TableReader(std::filesystem::path file, std::vector<std::string> columns)
    : file_(std::move(file)), columns_(std::move(columns)), content_(read_file(file_)) {
  if (content_.starts_with("\xEF\xBB\xBF")) content_.erase(0, 3);
  if (content_.find('\0') != std::string::npos) {
    fail(ErrorCode::unsupported_format, file_, ": is not UTF-8 text. Save it as \"CSV UTF-8\".");
  }
  if (!find_header(',') && !find_header(';') && !find_header('\t')) {
    fail(ErrorCode::corrupt, file_, ": no row names the columns ", comma_separated(columns_),
         ". Add a header, with commas, semicolons or tabs between the names.");
  }
}

bool TableReader::find_header(char separator) {
  separator_ = separator;
  offset_ = 0;
  next_line_ = 1;
  for (int row = 0; row <= kMostRowsAboveHeader && read_row(); ++row) {
    for (std::string& cell : cells_) cell = lower_case(cell);
    const auto count = [&](const std::string& name) { return std::ranges::count(cells_, name); };
    if (!std::ranges::all_of(columns_, count)) continue;
    for (const std::string& name : columns_) {
      if (count(name) > 1) {
        fail(ErrorCode::corrupt, place(), ": two columns are named ", name, ". Rename one.");
      }
      positions_.push_back(std::ranges::find(cells_, name) - cells_.begin());
    }
    header_cells_ = cells_.size();
    return true;
  }
  return false;
}

std::string TableReader::read_cell() {
  std::string cell;
  while (content_[offset_] == ' ') ++offset_;
  if (content_[offset_] == '"') {
    for (++offset_;; ++offset_) {
      if (offset_ == content_.size()) {
        fail(ErrorCode::corrupt, place(), ": a quote is never closed. Close it, or remove it.");
      }
      // A doubled quote stands for one, and a single quote ends the cell.
      if (content_[offset_] == '"') {
        ++offset_;
        if (content_[offset_] != '"') break;
      }
      if (content_[offset_] == '\n') ++next_line_;
      cell += content_[offset_];
    }
  }
  const std::string stops = {separator_, '\r', '\n'};
  const std::size_t end = std::min(content_.size(), content_.find_first_of(stops, offset_));
  cell.append(content_, offset_, end - offset_);
  offset_ = end;
  return trimmed(cell);
}

bool TableReader::read_row() {
  if (offset_ >= content_.size()) return false;
  line_ = next_line_;
  cells_ = {read_cell()};
  while (content_[offset_] == separator_) {
    ++offset_;
    cells_.push_back(read_cell());
  }
  offset_ += content_.compare(offset_, 2, "\r\n") == 0 ? 2 : 1;
  ++next_line_;
  return true;
}

bool TableReader::next() {
  while (read_row()) {
    std::size_t filled = cells_.size();
    while (filled > 0 && cells_[filled - 1].empty()) --filled;
    if (filled == 0) continue;
    if (filled > header_cells_ || cells_.size() <= std::ranges::max(positions_)) {
      fail(ErrorCode::corrupt, place(), ": has ", cells_.size(), " cells where the header has ",
           header_cells_, ". Complete the row, or put quotes round cells that hold a separator.");
    }
    return true;
  }
  if (!mark_is_certain_ && !doubt_.empty()) throw Error(ErrorCode::corrupt, doubt_);
  return false;
}

const std::string& TableReader::text(std::size_t column) const {
  return cells_[positions_.at(column)];
}

// "1,234" is about one to some people and over a thousand to others. One file has one convention,
// so any number that cannot be read both ways settles it.
void TableReader::check_decimal_mark(const std::string& cell, std::size_t column) {
  const std::size_t at = cell.find_first_of(".,");
  if (at == std::string::npos) return;
  if (decimal_mark_ != 0 && decimal_mark_ != cell[at]) {
    fail(ErrorCode::corrupt, place(), ": ", columns_[column], " is \"", cell,
         "\", but earlier numbers have '", decimal_mark_,
         "'. Use one decimal mark, and no thousands separator.");
  }
  decimal_mark_ = cell[at];
  const bool may_be_thousands = cell.size() - at == 4 && at <= 3 && cell[0] != '0';
  mark_is_certain_ |= !may_be_thousands || (separator_ == ',' && decimal_mark_ == '.');
  if (doubt_.empty()) {
    doubt_ = message(place(), ": ", columns_[column], " is \"", cell,
                     "\", which may mark decimals or thousands. Save the file with commas between "
                     "cells, decimal points, and no thousands separator.");
  }
}

double TableReader::number(std::size_t column) {
  std::string cell = text(column);
  std::ranges::replace(cell, ',', '.');
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, error] = std::from_chars(cell.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) {
    fail(ErrorCode::corrupt, place(), ": ", columns_[column], " is \"", text(column),
         "\", which is not a number. Correct the row, or delete it.");
  }
  check_decimal_mark(text(column), column);
  return value;
}

std::string TableReader::place() const { return message(file_, ':', line_); }

}  // namespace fovea
