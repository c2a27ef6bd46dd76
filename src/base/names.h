// Parses an enumerator's name.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "base/fail.h"

namespace fovea {

// The enumerator called `name`. `names` follow the enumerators, and `kind` is what one is called.
template <typename Enum>
Enum parse_name(std::span<const std::string_view> names, std::string_view name,
                std::string_view kind) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail(ErrorCode::invalid_argument, "there is no ", kind, " \"", name, "\". Give any of ",
         comma_separated(names), ".");
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace fovea
