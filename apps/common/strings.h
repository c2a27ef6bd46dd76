// What the programs' messages are built with.
#pragma once

#include <locale>
#include <string>
#include "fovea/error.h"

namespace fovea::cli {

[[noreturn]] inline void refuse_call(const std::string& message) {
  throw Error(ErrorCode::invalid_argument, message);
}

// Only A to Z.
inline std::string to_lower(std::string text) {
  for (char& c : text) c = std::tolower(c, std::locale::classic());
  return text;
}

// "a, b, c"
template <typename Range>
std::string join(const Range& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

}  // namespace fovea::cli
