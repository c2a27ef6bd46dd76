// The parts of an HTML report, which needs no other file.
#pragma once

#include <string>
#include <string_view>

#include "report/sheet.h"

namespace fovea {

// `title` is text, and `body` is HTML.
std::string html_page(std::string_view title, const std::string& body);
std::string html_table(const Sheet& sheet);

}  // namespace fovea
