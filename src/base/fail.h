// Builds messages, and throws Error.
#pragma once

#include <filesystem>
#include <sstream>
#include <string>
#include <type_traits>

#include "fovea/error.h"
#include "fovea/geometry.h"

namespace fovea {

// Joins its arguments as a stream would, but writes a path without quotes and a Size as WxH.
template <typename... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream out;
  const auto write = [&out]<typename Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, std::filesystem::path>) {
      out << part.string();
    } else if constexpr (std::is_same_v<Part, Size>) {
      out << part.width << 'x' << part.height;
    } else {
      out << part;
    }
  };
  (write(parts), ...);
  return out.str();
}

template <typename... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, message(parts...));
}

// `kind` says what was expected, and how to write one.
[[noreturn]] inline void fail_to_parse(std::string_view text, std::string_view kind) {
  fail(ErrorCode::invalid_argument, '"', text, "\" is not ", kind, '.');
}

// For a remedy: an option of the API, as this program's users know it.
std::string option(std::string_view name);

// "a, b, c"
template <typename Range>
std::string comma_separated(const Range& items) {
  std::string text;
  for (const auto& item : items) text += message(text.empty() ? "" : ", ", item);
  return text;
}

}  // namespace fovea
