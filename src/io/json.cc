#include "io/json.h"

#include "base/fail.h"
#include "base/limits.h"

namespace fovea {

// The parser's callback could count the depth, but with one it takes quadratic time on a list.
nlohmann::json parse_json(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == '{')) ++depth;
    if (!quoted && (c == ']' || c == '}')) --depth;
    if (depth > limits::kNesting)
      fail(ErrorCode::too_large, "it is nested past the limit of ", limits::kNesting, " levels");
  }
  return nlohmann::json::parse(text);
}

std::string_view describe_json_error(const nlohmann::json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find(' ') + 1);
}

}  // namespace fovea
