#pragma once

#include <string>
#include <string_view>

#include "fovea/prediction.h"
#include "report/sheet.h"

// The parts of an HTML report, which needs no other file.
namespace fovea {

// `title` is text, and `body` is HTML.
std::string html_page(std::string_view title, const std::string& body);
std::string html_table(const Sheet& sheet);
// The picture under its heat map, shrunk to fit in `most`.
std::string html_overlay(const Prediction& heat, const Image& image, Size most,
                         std::string_view what);

}  // namespace fovea
