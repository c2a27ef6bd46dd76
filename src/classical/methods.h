// The methods from before deep networks. docs/model-card.md says where each departs from its
// source.
#pragma once

#include <array>
#include <functional>
#include <span>

#include <string_view>
#include "backends/backend.h"
#include "fovea/raster.h"
#include "imgproc/tensor.h"

namespace fovea::classical {

struct Method {
  std::function<Size(Size picture)> input_size;
  // From the picture at that size. Not negative, and all 0 where it has nothing to say.
  std::function<Map(const Rgb& input, int threads)> saliency;
};

struct MethodEntry {
  std::string_view name;
  std::string_view description;
  // It checks the numbers, and throws Error with the cause alone.
  Method (*load)(const Weights& learned, const Backend& backend);
  bool learns = false;  // Whether it has any.
};

std::span<const MethodEntry> methods();
const MethodEntry* find_method(std::string_view name);  // Null for an unknown name.

Method itti();
Method gbvs();
Method spectral_residual();
Method aim(const Weights& learned, const Backend& backend);
Method judd(const Weights& learned);
Method centre(const Weights& learned);

// Of colour, intensity and orientation, from itti's input.
std::array<Map, 3> conspicuity_maps(const Rgb& input);

inline constexpr int kAimFilters = 25;
inline constexpr int kAimPatch = 21;
inline constexpr const char* kAimBasis = "basis.weight";  // [filters, RGB, patch, patch]
Size aim_input_size(Size picture);

// A feature's weight over its deviation. Its mean would only shift the map, which is normalised.
inline constexpr const char* kJuddWeights = "svm.weight";

inline constexpr Size kCentreGrid = {256, 256};
inline constexpr const char* kCentreDensity = "density";

}  // namespace fovea::classical
