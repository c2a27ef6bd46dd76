// ICC profiles for the other ways in which a file may describe its colours. Each is empty if the
// colours are sRGB, or cannot be made out.
#pragma once

#include <array>
#include <string>

namespace fovea {

// The x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;
inline constexpr Chromaticities kSrgbChromaticities = {0.3127, 0.329, 0.64, 0.33,
                                                       0.3,    0.6,   0.15, 0.06};

// The code points of ITU-T H.273, as in HEIF's nclx box and PNG's cICP chunk.
struct Cicp {
  int primaries = 1;
  int transfer = 13;
  bool is_full_range = true;

  [[nodiscard]] bool is_hdr() const { return transfer == 16 || transfer == 18; }  // PQ or HLG.
};

// For HDR, the profile also maps its tones to those of an ordinary screen.
std::string make_profile(const Cicp& cicp);

// Light is the stored value to the power `gamma`.
std::string make_profile(const Chromaticities& chromaticities, double gamma);

}  // namespace fovea
