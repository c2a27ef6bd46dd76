#include "codecs/profile.h"

#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace fovea {
namespace {

using Curve = std::function<double(double)>;  // From a stored value to light, both in 0..1.

double decode_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

// The PQ EOTF of ITU-R BT.2100.
double pq_to_nits(double value) {
  const double root = std::pow(value, 1 / 78.84375);
  const double ratio = std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root);
  return 10'000 * std::pow(ratio, 1 / 0.1593017578125);
}

// BT.2100's inverse HLG OETF, and then the system gamma of a screen of 1,000 nits.
double hlg_to_nits(double value) {
  const double scene = value <= 0.5
                           ? value * value / 3
                           : (std::exp((value - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  return 1000 * std::pow(scene, 1.2);
}

// Linear up to half of HDR's reference white, and then a shoulder of the same slope that nears 1.
double tone_map(double nits) {
  constexpr double kReferenceWhite = 203;  // ITU-R BT.2408.
  const double light = nits / kReferenceWhite;
  return light <= 0.5 ? light : 1 - 0.25 / light;
}

Curve power(double gamma) {
  return [gamma](double value) { return std::pow(value, gamma); };
}

// Empty for sRGB's curve, and for those of video, which viewers show as sRGB.
Curve transfer_curve(int code) {
  switch (code) {
    case 4:
      return power(2.2);
    case 5:
      return power(2.8);
    case 8:
      return power(1);
    case 16:
      return [](double value) { return tone_map(pq_to_nits(value)); };
    case 17:
      return power(2.6);
    case 18:
      return [](double value) { return tone_map(hlg_to_nits(value)); };
    default:
      return {};
  }
}

Chromaticities primaries(int code) {
  static const std::map<int, Chromaticities> known = {
      {4, {0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08}},         // NTSC of 1953.
      {5, {0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06}},        // BT.601, 625 lines.
      {6, {0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}},     // BT.601, 525 lines.
      {7, {0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}},     // SMPTE 240M.
      {9, {0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}},  // BT.2020.
      {11, {0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}},      // DCI-P3.
      {12, {0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}}};    // Display P3.
  return known.contains(code) ? known.at(code) : kSrgbChromaticities;
}

std::string encode_profile(const Chromaticities& xy, const Curve& curve) {
  if (std::ranges::any_of(xy, [](double v) { return v < 0 || v > 1; }) || xy[1] == 0) return {};
  constexpr int kSteps = 4095;
  std::vector<cmsUInt16Number> table;
  for (int i = 0; i <= kSteps; ++i)
    table.push_back(std::lround(65535 * std::min(1.0, curve(1.0 * i / kSteps))));
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> tone(
      cmsBuildTabulatedToneCurve16(nullptr, table.size(), table.data()), &cmsFreeToneCurve);
  const std::array tones = {tone.get(), tone.get(), tone.get()};
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE colours{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  const std::unique_ptr<void, decltype(&cmsCloseProfile)> profile(
      cmsCreateRGBProfile(&white, &colours, tones.data()), &cmsCloseProfile);
  cmsUInt32Number length = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &length) == 0) return {};
  std::string bytes(length, '\0');
  cmsSaveProfileToMem(profile.get(), bytes.data(), &length);
  return bytes;
}

bool are_srgb(const Chromaticities& chromaticities) {
  return std::ranges::equal(chromaticities, kSrgbChromaticities,
                            [](double a, double b) { return std::abs(a - b) < 0.005; });
}

}  // namespace

std::string make_profile(const Cicp& cicp) {
  const Curve own = transfer_curve(cicp.transfer);
  if (!own && cicp.is_full_range && are_srgb(primaries(cicp.primaries))) return {};
  return encode_profile(primaries(cicp.primaries), [&](double value) {
    if (!cicp.is_full_range) value = std::clamp((255 * value - 16) / 219, 0.0, 1.0);
    return own ? own(value) : decode_srgb(value);
  });
}

std::string make_profile(const Chromaticities& chromaticities, double gamma) {
  const bool stands_for_srgb = std::abs(gamma - 2.2) < 0.05;
  if (stands_for_srgb && are_srgb(chromaticities)) return {};
  return encode_profile(chromaticities, stands_for_srgb ? decode_srgb : power(gamma));
}

}  // namespace fovea
