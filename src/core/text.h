#pragma once

#include <string>

namespace fovea {

// Lowers A to Z and leaves every other byte, whatever the locale.
inline std::string lower_case(std::string text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return text;
}

}  // namespace fovea
