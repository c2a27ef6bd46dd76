#include "codecs/icc.h"

#include <lcms2.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>

namespace fovea {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;

Profile open_rgb_profile(std::string_view bytes) {
  Profile profile(cmsOpenProfileFromMem(bytes.data(), bytes.size()), &cmsCloseProfile);
  if (profile && cmsGetColorSpace(profile.get()) != cmsSigRgbData) profile.reset();
  return profile;
}

// Most profiles are one of the many that describe sRGB.
bool changes_colours(const Transform& transform) {
  constexpr int kSteps = 16;
  std::vector<std::uint8_t> lattice;
  for (int i = 0; i < kSteps * kSteps * kSteps; ++i) {
    for (const int step : {i % kSteps, i / kSteps % kSteps, i / kSteps / kSteps})
      lattice.push_back(step * 255 / (kSteps - 1));
  }
  std::vector<std::uint8_t> converted(lattice.size());
  cmsDoTransform(transform.get(), lattice.data(), converted.data(), lattice.size() / 3);
  return !std::ranges::equal(lattice, converted, [](int a, int b) { return std::abs(a - b) <= 1; });
}

// Null if there is nothing to do.
Transform make_transform(std::string_view bytes) {
  const Profile own = open_rgb_profile(bytes);
  const Profile srgb(cmsCreate_sRGBProfile(), &cmsCloseProfile);
  Transform transform(own ? cmsCreateTransform(own.get(), TYPE_RGB_8, srgb.get(), TYPE_RGB_8,
                                               INTENT_RELATIVE_COLORIMETRIC, 0)
                          : nullptr,
                      &cmsDeleteTransform);
  if (transform && !changes_colours(transform)) transform.reset();
  return transform;
}

// The pictures of a folder mostly share one.
const Transform& find_transform(std::string_view profile) {
  thread_local std::string last_profile;
  thread_local Transform transform(nullptr, &cmsDeleteTransform);
  if (profile != last_profile) {
    transform = make_transform(profile);
    last_profile = profile;
  }
  return transform;
}

}  // namespace

bool is_rgb_profile(std::string_view profile) { return open_rgb_profile(profile) != nullptr; }

bool is_like_srgb(std::string_view profile) { return profile.empty() || !find_transform(profile); }

void convert_to_srgb(Rgb& picture, std::string_view profile) {
  if (is_like_srgb(profile)) return;
  const Transform& transform = find_transform(profile);
  for (int y = 0; y < picture.size.height; ++y)
    cmsDoTransform(transform.get(), picture.row(y).data(), picture.row(y).data(),
                   picture.size.width);
}

}  // namespace fovea
