// Escapes users' text for each output format. All give valid UTF-8 with no control characters.
#pragma once

#include <string>
#include <string_view>

namespace fovea {

std::string sanitise_text(std::string_view text);
std::string escape_html(std::string_view text);  // Also for attributes, and for SVG.
std::string escape_markdown(std::string_view text);
std::string escape_latex(std::string_view text);

std::string encode_base64(std::string_view bytes);

}  // namespace fovea
