// Interns names, so that each of many fixations holds a number in place of a string.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fovea {

// Each distinct name gets the next number from 0.
class NameTable {
 public:
  // -1 for the empty name.
  int intern(std::string_view name) {
    if (name.empty()) return -1;
    if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
    const auto number = static_cast<int>(names_.size());
    numbers_.emplace(names_.emplace_back(name), number);
    return number;
  }
  [[nodiscard]] std::string_view name(int number) const {
    return number < 0 ? std::string_view() : names_[number];
  }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, int, std::less<>> numbers_;
};

}  // namespace fovea
