// Reads typed and range-checked values from TOML.
#pragma once

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/fail.h"

namespace fovea {

// One table of a recipe. It remembers which keys were asked for, so that a misspelt one is an
// error.
class Section {
 public:
  Section(const std::filesystem::path& file, const toml::table& table)
      : file_(file), table_(table) {}

  void read(const std::string& key, std::string& value) { convert(key, value, "text in quotes"); }
  void read(const std::string& key, bool& value) { convert(key, value, "true or false"); }

  template <typename Number>
  void read(const std::string& key, Number& value, double least, double most) {
    const std::string kind = message(std::is_integral_v<Number> ? "a whole number" : "a number",
                                     " from ", least, " to ", most);
    convert(key, value, kind);
    const auto number = static_cast<double>(value);
    const bool in_range = number >= least && number <= most;
    if (table_.contains(key) && !in_range) reject(key, kind);
  }

  void read(const std::string& key, std::vector<std::string>& values) {
    for (const toml::node& item :
         items(key, toml::node_type::string, "a list of texts in quotes")) {
      values.push_back(item.as_string()->get());
    }
  }

  template <typename Number>
  void read(const std::string& key, std::vector<Number>& values, double least, double most) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    const std::string kind = message("a list of numbers from ", least, " to ", most);
    if (!node->is_array()) reject(key, kind);
    values.clear();
    for (const toml::node& item : *node->as_array()) {
      const std::optional<Number> value = item.value<Number>();
      if (!value || item.is_boolean() || !(*value >= least && *value <= most)) reject(key, kind);
      values.push_back(*value);
    }
  }

  // The choices are in the order of the enumerators.
  template <typename Enum>
  void read(const std::string& key, Enum& value, const std::vector<std::string>& choices) {
    value = static_cast<Enum>(std::ranges::find(choices, choose(key, choices)) - choices.begin());
  }

  // The first choice is the default.
  std::string choose(const std::string& key, const std::vector<std::string>& choices) {
    std::string value = choices.front();
    read(key, value);
    if (!std::ranges::contains(choices, value)) reject(key, "one of " + comma_separated(choices));
    return value;
  }

  void table(const std::string& key, const std::function<void(Section&)>& fill) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    if (!node->is_table()) reject(key, "a table");
    Section(file_, *node->as_table()).read_all(fill);
  }

  void tables(const std::string& key, const std::function<void(Section&)>& fill) {
    for (const toml::node& item : items(key, toml::node_type::table, "written [[" + key + "]]")) {
      Section(file_, *item.as_table()).read_all(fill);
    }
  }

  void read_all(const std::function<void(Section&)>& fill) {
    fill(*this);
    for (const std::string& key : keys()) {
      if (asked_.contains(key)) continue;
      fail(ErrorCode::invalid_argument, place(*table_.get(key)), ": there is no key ", key,
           " here. The keys are ", comma_separated(asked_), ".");
    }
    for (const std::string& key : required_) {
      if (table_.contains(key)) continue;
      fail(ErrorCode::invalid_argument, place(table_), ": the key ", key, " is missing. Add it.");
    }
  }

  [[nodiscard]] bool has(const std::string& key) const { return table_.contains(key); }
  void require(std::vector<std::string> keys) { required_ = std::move(keys); }

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> keys;
    for (const auto& [key, value] : table_) keys.emplace_back(key.str());
    return keys;
  }

  [[noreturn]] void reject(const std::string& key, const std::string& kind) const {
    fail(ErrorCode::invalid_argument, place(*table_.get(key)), ": ", key, " must be ", kind, ".");
  }

 private:
  const toml::node* find(const std::string& key) {
    asked_.insert(key);
    return table_.get(key);
  }

  template <typename T>
  void convert(const std::string& key, T& value, const std::string& kind) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    const std::optional<T> converted = node->value<T>();
    if (!converted || node->is_boolean() != std::is_same_v<T, bool>) reject(key, kind);
    value = *converted;
  }

  const toml::array& items(const std::string& key, toml::node_type type, const std::string& kind) {
    static const toml::array none;
    const toml::node* node = find(key);
    if (node == nullptr) return none;
    if (!node->is_array() || !node->is_homogeneous(type)) reject(key, kind);
    return *node->as_array();
  }

  [[nodiscard]] std::string place(const toml::node& node) const {
    return message(file_, ':', node.source().begin.line);
  }

  const std::filesystem::path& file_;
  const toml::table& table_;
  std::set<std::string> asked_;
  std::vector<std::string> required_;
};

}  // namespace fovea
