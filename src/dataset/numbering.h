#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fovea {

// Numbers names from 0 as they turn up, so that many fixations need not each hold one.
class Numbering {
 public:
  // -1 for the empty name.
  int number_of(std::string_view name) {
    if (name.empty()) return -1;
    if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
    names_.emplace_back(name);
    return numbers_[names_.back()] = static_cast<int>(names_.size()) - 1;
  }
  [[nodiscard]] std::string_view name_of(int number) const {
    return number < 0 ? std::string_view() : names_[number];
  }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, int, std::less<>> numbers_;
};

}  // namespace fovea
