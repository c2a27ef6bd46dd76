// Splits and trims text and parses numbers, whatever the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fovea {

// Lowers A to Z and leaves every other byte, whatever the locale.
inline std::string lower_case(std::string text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return text;
}

// Without spaces and tabs at its ends.
inline std::string_view trim(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

// The parts between separators, empty ones too.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  std::array<bool, 256> separates{};
  for (const unsigned char c : separators) separates[c] = true;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!separates[static_cast<unsigned char>(text[i])]) continue;
    parts.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  parts.push_back(text.substr(start));
  return parts;
}

// Nothing unless all of `text` is a finite number, with a decimal point.
inline std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

// Empty unless there are just `count`, each small enough for an int.
inline std::vector<double> parse_numbers(std::string_view text, std::string_view separators,
                                         std::size_t count) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, separators)) {
    const std::optional<double> number = parse_number(trim(part));
    if (!number || std::abs(*number) >= 1e9) return {};
    numbers.push_back(*number);
  }
  return numbers.size() == count ? numbers : std::vector<double>();
}

}  // namespace fovea
