#pragma once

#include <string>
#include <string_view>

// Text, made to stay text. Each gives valid UTF-8 with no control characters.
namespace fovea {

std::string as_plain(std::string_view text);
std::string as_html(std::string_view text);  // Also for attributes, and for SVG.
std::string as_markdown(std::string_view text);
std::string as_latex(std::string_view text);

}  // namespace fovea
