#include "tables/table.h"

#include <algorithm>
#include <array>
#include <regex>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace fovea {
namespace {

constexpr int kMostRowsAboveHeader = 100;

// With any apostrophes that guard it.
bool is_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r") == first;
}

// For a number that cannot be read without taking its marks for thousands, such as 1,234.5.
std::string remove_thousands_marks(std::string cell) {
  static const std::regex grouped(
      "[-+]?\\d{1,3}([,.']|\u00A0|\u202F|\u2019)\\d{3}(\\1\\d{3})*((?!\\1)[,.]\\d+)?");
  std::smatch match;
  if (cell.size() > 40 || !std::regex_match(cell, match, grouped)) return cell;
  const std::string mark = match[1];
  for (auto at = cell.find(mark); at != std::string::npos; at = cell.find(mark))
    cell.erase(at, mark.size());
  return cell;
}

std::optional<double> parse_decimal(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return parse_number(cell);
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = lower_case(std::string(name));
  std::erase_if(key, [](char c) { return std::string_view(" _()[]").contains(c); });
  return key;
}

std::string csv_cell(std::string_view text) {
  std::string cell = is_formula(text) ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  const bool plain = cell.find_first_of(",;\"\t\r\n") == std::string::npos && trim(cell) == cell;
  return plain ? cell : '"' + cell + '"';
}

std::optional<Table> Table::find(const TextFile& file, Names columns) {
  // The first, and then the widest: with the wrong separator, a row falls into few cells.
  const auto rank = [](const Table& table) {
    return std::pair(table.line_, -std::ssize(table.header_));
  };
  std::optional<Table> best;
  for (const char separator : {',', ';', '\t'}) {
    Table table(file, separator);
    for (int row = 0; row <= kMostRowsAboveHeader && table.read_row(); ++row) {
      table.header_ = table.cells_;
      const auto has = [&](std::string_view name) {
        return std::ranges::contains(table.header_, column_key(name), column_key);
      };
      if (!std::ranges::all_of(columns, has)) continue;
      if (!best || rank(table) < rank(*best)) best = table;
      break;
    }
  }
  if (best && best->header_.size() > limits::kTableColumns) {
    fail(ErrorCode::too_large, best->place(), ": is over the limit of ", limits::kTableColumns,
         " columns. Export fewer.");
  }
  return best;
}

Table Table::open(const TextFile& file, Names columns) {
  std::optional<Table> table = find(file, columns);
  if (!table) {
    fail(ErrorCode::corrupt, file.path, ": no row names the columns ", comma_separated(columns),
         ". Add a header, with commas, semicolons or tabs between the names.");
  }
  return *table;
}

Column Table::column(Names names) const {
  for (const std::string_view name : names) {
    const auto matches = [key = column_key(name)](const auto& c) { return column_key(c) == key; };
    const auto found = std::ranges::find_if(header_, matches);
    if (found == header_.end()) continue;
    if (std::none_of(found + 1, header_.end(), matches)) return found - header_.begin();
    // An exact spelling settles it, as for Data Viewer's TRIAL_INDEX beside Experiment Builder's
    // Trial_Index_. Columns that differ only in case, such as X and x, stay ambiguous.
    const auto is_rival = [&](const std::string& other) {
      return other == name || lower_case(other) == name;
    };
    const auto exact = std::ranges::find(header_, name);
    if (exact != header_.end() && std::ranges::count_if(header_, is_rival) == 1)
      return exact - header_.begin();
    fail(ErrorCode::corrupt, place(), ": two columns are named ", name, ". Rename one.");
  }
  return std::nullopt;
}

std::vector<std::string> Table::names_except(std::initializer_list<Column> used) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    if (!header_[i].empty() && !std::ranges::contains(used, Column(i))) names.push_back(header_[i]);
  }
  return names;
}

std::size_t Table::require(Names names) {
  const Column found = column(names);
  if (!found) {
    fail(ErrorCode::corrupt, place(), ": there is no column \"", *names.begin(),
         "\". Export the table again with it, or check the name.");
  }
  least_cells_ = std::max(least_cells_, *found + 1);
  return *found;
}

// Of the cell that opens with a quote at offset_. A quote that no cell's end answers is plain text.
// Trackers write tabs and never quote, so there a cell cannot hold both a line break and a tab: it
// would be several rows, between two stray quotes.
std::size_t Table::closing_quote() const {
  const std::string& content = file_->content;
  std::size_t at = content.find('"', offset_ + 1);
  while (at != std::string::npos && content.compare(at, 2, "\"\"") == 0)
    at = content.find('"', at + 2);
  if (at == std::string::npos) return at;
  const std::string_view cell = std::string_view(content).substr(offset_, at - offset_);
  if (separator_ == '\t' && cell.contains('\t') && cell.find_first_of("\r\n") != std::string::npos)
    return std::string::npos;
  const char next = content[std::min(content.size(), content.find_first_not_of(' ', at + 1))];
  return ends_cell(next) ? at : std::string::npos;
}

void Table::read_cell(std::string& cell) {
  const std::string& content = file_->content;
  while (content[offset_] == ' ') ++offset_;
  const std::size_t close = content[offset_] == '"' ? closing_quote() : std::string::npos;
  if (close != std::string::npos) {
    cell.clear();
    for (++offset_; offset_ < close; offset_ += content[offset_] == '"' ? 2 : 1) {
      if (content[offset_] == '\n') ++next_line_;
      cell += content[offset_];
    }
  }
  const std::size_t start = offset_;
  while (!ends_cell(content[offset_])) ++offset_;
  if (close == std::string::npos) {
    cell = trim(std::string_view(content).substr(start, offset_ - start));
  }
  if (cell.starts_with('\'') && is_formula(cell)) cell.erase(0, 1);
}

bool Table::read_row() {
  const std::string& content = file_->content;
  if (offset_ >= content.size()) return false;
  line_ = next_line_++;
  std::size_t count = 0;
  do {
    count = std::min(count, limits::kTableColumns);  // All past the limit go into one cell.
    if (count == cells_.size()) cells_.emplace_back();
    read_cell(cells_[count++]);
  } while (content[offset_++] == separator_);
  cells_.resize(count);
  if (content.compare(offset_ - 1, 2, "\r\n") == 0) ++offset_;
  return true;
}

bool Table::next() {
  while (read_row()) {
    std::size_t filled = cells_.size();
    while (filled > 0 && trim(cells_[filled - 1]).empty()) --filled;
    if (filled == 0 || cells_ == header_) continue;
    if (!any_length_ && (filled > header_.size() || cells_.size() < least_cells_)) {
      fail(ErrorCode::corrupt, place(), ": has ", cells_.size(), " cells where the header has ",
           header_.size(), ". Complete the row, or put quotes round cells that hold a separator.");
    }
    return true;
  }
  if (!mark_is_certain_ && !ambiguity_error_.empty())
    throw Error(ErrorCode::corrupt, ambiguity_error_);
  return false;
}

std::string_view Table::text(Column column) const {
  return column && *column < cells_.size() ? std::string_view(cells_[*column]) : std::string_view();
}

// "1,234" is about one to some people and over a thousand to others. One file has one convention,
// so any number that cannot be read both ways settles it.
void Table::check_decimal_mark(std::size_t column, std::string_view cell) {
  const std::size_t at = cell.find_first_of(".,");
  if (at == std::string::npos) return;
  if (decimal_mark_ != 0 && decimal_mark_ != cell[at]) {
    fail(ErrorCode::corrupt, place(), ": ", header_[column], " is \"", cell,
         "\", but earlier numbers have '", decimal_mark_,
         "'. Use one decimal mark, and no thousands separator.");
  }
  decimal_mark_ = cell[at];
  const std::size_t sign = cell.starts_with('-') ? 1 : 0;
  const bool may_be_thousands = cell.size() - at == 4 && at <= sign + 3 && cell[sign] != '0';
  mark_is_certain_ |= !may_be_thousands || (separator_ == ',' && decimal_mark_ == '.');
  if (ambiguity_error_.empty()) {
    ambiguity_error_ =
        message(place(), ": ", header_[column], " is \"", cell,
                "\", which may mark decimals or thousands. Save the file with commas between "
                "cells, decimal points, and no thousands separator.");
  }
}

double Table::number(std::size_t column) {
  if (const std::optional<double> plain = parse_number(text(column))) {
    check_decimal_mark(column, text(column));
    return *plain;
  }
  std::string cell(trim(text(column)));
  std::optional<double> value = parse_decimal(cell);
  if (!value) {
    cell = remove_thousands_marks(cell);
    value = parse_decimal(cell);
  }
  if (!value) {
    fail(ErrorCode::corrupt, place(), ": ", header_[column], " is \"", text(column),
         "\", which is not a number. Correct the row, or delete it.");
  }
  check_decimal_mark(column, cell);
  return *value;
}

std::optional<double> Table::optional_number(Column column) {
  constexpr auto kMissing = std::to_array<std::string_view>({".", "-", "na", "nan"});
  const std::string_view cell = trim(text(column));
  if (!column || cell.empty()) return std::nullopt;
  const bool ends_in_digit = cell.back() >= '0' && cell.back() <= '9';
  if (!ends_in_digit && std::ranges::contains(kMissing, lower_case(std::string(cell))))
    return std::nullopt;
  return number(*column);
}

Point Table::as_coordinates(Point point, Column x, Column y) {
  const auto settles = [&](double value, Column column) {
    return std::abs(value) >= 100 && std::abs(value) < 1000 &&
           text(column).find_first_of(".,") != std::string::npos;
  };
  mark_is_certain_ = mark_is_certain_ || settles(point.x, x) || settles(point.y, y);
  return point;
}

Point Table::point(std::size_t x, std::size_t y) {
  return as_coordinates({number(x), number(y)}, x, y);
}

std::optional<Point> Table::optional_point(Column x, Column y) {
  const std::optional<double> across = optional_number(x);
  const std::optional<double> down = optional_number(y);
  if (!across || !down) return std::nullopt;
  return as_coordinates({*across, *down}, x, y);
}

bool Table::flag(std::size_t column) const {
  const std::string cell = lower_case(std::string(trim(text(column))));
  if (cell == "true" || parse_number(cell) == 1) return true;
  if (cell == "false" || parse_number(cell) == 0) return false;
  fail(ErrorCode::corrupt, place(), ": ", header_[column], " is \"", text(column),
       "\". Give true or false, or 1 or 0.");
}

std::string Table::place() const { return message(file_->path, ':', line_); }

}  // namespace fovea
