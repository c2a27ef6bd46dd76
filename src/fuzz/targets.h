// Each feeds any bytes to one of fovea's own parsers, and uses what comes out. An Error is a right
// answer. Any other exception, a crash or a hang is a finding.
#pragma once

#include <string>
#include <string_view>

#include "base/random.h"

namespace fovea::fuzz {

// A model file. Or, if it begins with a brace, JSON of a model's graph and stages, which gets
// weights and a checksum that fit: changes to a file would hardly ever get past those.
void model(std::string_view bytes);
void npy(std::string_view bytes);
void picture(std::string_view bytes);  // A BMP, or the metadata of any format.
void table(std::string_view bytes);    // As fixations.csv, and as a file of regions.
void tracker(std::string_view bytes);  // An export of any kind.

// With one of its numbers replaced by a small or an extreme one. Random bytes would seldom leave a
// text well formed.
std::string with_another_number(std::string bytes, Random& random);

}  // namespace fovea::fuzz
