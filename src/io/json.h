// Parses JSON within limits.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace fovea {

// For JSON from a file. Throws the library's exceptions, and Error, with the cause alone, for
// nesting so deep that copying or printing it might overflow the stack.
nlohmann::json parse_json(std::string_view text);

// The library's message, without the name of its exception.
std::string_view describe_json_error(const nlohmann::json::exception& error);

}  // namespace fovea
