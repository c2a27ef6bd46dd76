#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "fovea/dataset.h"
#include "fovea/raster.h"
#include "imgproc/tensor.h"

// The methods from before deep networks. docs/models.md says where each departs from its source.
namespace fovea::classical {

struct Method {
  std::function<Size(Size picture)> input_size;
  // From the picture at that size. Not negative, and all 0 where it has nothing to say.
  std::function<Map(const Rgb& input, int threads)> saliency;
};

// Those that learn check their numbers, and throw Error with the cause alone.
Method itti(const Weights& none = {});
Method gbvs(const Weights& none = {});
Method spectral_residual(const Weights& none = {});
Method aim(const Weights& learned);
Method judd(const Weights& learned);
Method centre(const Weights& learned);

// A picture that has gaze, and its set's blur.
struct Lesson {
  const Stimulus* stimulus;
  std::optional<double> sigma_px;
};

// Each is seeded, and threads change nothing. `lessons` is not empty.
Weights fit_aim(std::span<const Lesson> lessons, int threads);
Weights fit_judd(std::span<const Lesson> lessons, int threads);
Weights fit_centre(std::span<const Lesson> lessons, int threads);

// Of colour, intensity and orientation, from itti's input.
std::array<Map, 3> conspicuity_maps(const Rgb& input);

inline constexpr int kAimFilters = 25;
inline constexpr int kAimPatch = 21;
inline constexpr const char* kAimBasis = "basis.weight";  // [filters, RGB, patch, patch]
Size aim_input_size(Size picture);

}  // namespace fovea::classical
