#pragma once

#include <cstdint>
#include <set>

#include "fovea/batch.h"

namespace fovea {

// About the most memory, in bytes, that one picture takes on its way to these outputs, and to the
// files of its crops if `with_crops`.
std::uint64_t footprint(const Predictor& predictor, const Image& image, const Questions& questions,
                        const std::set<Output>& outputs, bool with_crops);

}  // namespace fovea
