#include "train/core/sample.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numbers>
#include <numeric>

#include "graph/constant_folding.h"
#include "metrics/fixation_maps.h"
#include "model/heads.h"

namespace fovea {
namespace {

template <typename Pixels>
Pixels view(const Pixels& whole, Interval across, Interval down, Size size,
            Interpolation interpolation) {
  const auto axis = [interpolation](int inputs, Interval part, int outputs) {
    return resize_filter(inputs, {part.start * inputs, part.length * inputs}, outputs,
                         interpolation);
  };
  return filter(whole, axis(whole.size.width, across, size.width),
                axis(whole.size.height, down, size.height));
}

template <typename Pixels>
Pixels view(const Pixels& whole, const Sample& sample, Size size, Interpolation interpolation) {
  return view(whole, sample.across, sample.down, size, interpolation);
}

// Twice the pixels that a view needs is as good as all of them.
Rgb read_for_view(const Example& example, Interval across, Interval down, Size size) {
  const auto enough = [](int stored, int needed, Interval part) {
    return std::min(stored, static_cast<int>(2 * needed / std::abs(part.length)));
  };
  return example.picture({enough(example.size.width, size.width, across),
                          enough(example.size.height, size.height, down)});
}

void jitter_colour(Rgb& picture, float brightness, float saturation) {
  constexpr int kBits = 14;  // Of the fixed point.
  const auto fixed = [](float factor) { return static_cast<int>(std::ldexp(factor, kBits)); };
  const int own = fixed(brightness * saturation);
  const int shared = fixed(brightness * (1 - saturation) / 3);
  std::uint8_t* pixel = picture.values.data();
  for (const std::uint8_t* end = pixel + picture.values.size(); pixel != end; pixel += 3) {
    const int grey = shared * (pixel[0] + pixel[1] + pixel[2]) + (1 << (kBits - 1));
    for (int c = 0; c < 3; ++c)
      pixel[c] = static_cast<std::uint8_t>(std::clamp((own * pixel[c] + grey) >> kBits, 0, 255));
  }
}

Map divide_by_peak(Map map) {
  if (const float peak = std::ranges::max(map.values); peak > 0) {
    for (float& value : map.values) value /= peak;
  }
  return map;
}

Map full_saliency_map(const Example& example) {
  if (example.map) return divide_by_peak(example.map());
  constexpr Protocol kProtocol = Protocol::tuebingen;
  const WeightedPixels fixated = count_fixations(example.size, example.fixations, kProtocol);
  return divide_by_peak(
      converted<float>(empirical_map(example.size, fixated, example.sigma, kProtocol)));
}

// The gaze in view, on cells of `size`, as it was recorded.
Map gaze_target(const Example& example, const Sample& sample, Size size) {
  return example.map
             ? view(example.map(), sample, size, Interpolation::linear)
             : splat_points(example.fixations, example.size, sample.across, sample.down, size);
}

// The view is taken for a picture of its own, so the centre bias lies over it.
Map teacher_target(const Example& example, const Sample& sample, Size size,
                   const Map& centre_bias) {
  Map density = view(example.teacher().density, sample, size, Interpolation::linear);
  const Map bias = stretch_centre_bias(centre_bias, size);
  for (std::size_t i = 0; i < bias.values.size(); ++i)
    density.values[i] *= std::exp(bias.values[i]);
  return divide_by_peak(density);
}

// Turned about its centre and moved, by nearest pixels. What comes into view is 0.
template <typename T, int Channels>
Raster<T, Channels> warp_affine(const Raster<T, Channels>& in, double angle, Point move) {
  Raster<T, Channels> out(in.size);
  const Point centre{in.size.width / 2.0, in.size.height / 2.0};
  const double cos = std::cos(angle);
  const double sin = std::sin(angle);
  for (int y = 0; y < in.size.height; ++y) {
    for (int x = 0; x < in.size.width; ++x) {
      const Point d{x + 0.5 - centre.x - move.x, y + 0.5 - centre.y - move.y};
      const Point from{centre.x + cos * d.x + sin * d.y, centre.y - sin * d.x + cos * d.y};
      for (int c = 0; c < Channels && in.size.contains(from); ++c) {
        out.at(x, y, c) = in.at(static_cast<int>(from.x), static_cast<int>(from.y), c);
      }
    }
  }
  return out;
}

void warp(Sample& sample, const Recipe::Augmentation& augment, Random& random) {
  const double angle = random.uniform(-1, 1) * augment.rotate * std::numbers::pi / 180;
  const Point move{random.uniform(-1, 1) * augment.shift, random.uniform(-1, 1) * augment.shift};
  sample.picture = warp_affine(sample.picture, angle, move);
  const double scale = static_cast<double>(sample.target.size.width) / sample.picture.size.width;
  for (Map* map : {&sample.target, &sample.fixations})
    *map = warp_affine(*map, angle, {scale * move.x, scale * move.y});
}

}  // namespace

Map saliency_target(const Example& example, Size size) {
  return resize(full_saliency_map(example), size, Interpolation::linear);
}

Rgb view_picture(const Example& example, Interval across, Interval down, Size size) {
  return view(read_for_view(example, across, down, size), across, down, size, Interpolation::cubic);
}

void soften(Map& levels, double temperature) {
  if (temperature == 1) return;
  const auto power = static_cast<float>(1 / temperature);
  for (float& level : levels.values) level = std::pow(level, power);
}

std::vector<Sample> draw_patches(const Sample& whole, const Patches& patches, Random& random) {
  const std::vector<Rgb> scaled = patches.scaled(whole.picture);
  const Size size = whole.target.size;
  std::vector<Sample> samples;
  for (const bool salient : {true, false}) {
    std::vector<Point> locations;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        if (salient ? whole.target.at(x, y) > 0.9F : whole.target.at(x, y) < 0.1F) {
          locations.push_back({(x + 0.5) / size.width, (y + 0.5) / size.height});
        }
      }
    }
    for (int i = 0; !locations.empty() && i < (salient ? kPositivePatches : kNegativePatches);
         ++i) {
      Sample& sample = samples.emplace_back();
      sample.picture = patches.mosaic(scaled, locations[random.below(locations.size())], 1);
      sample.target = Map({1, 1}, salient ? 1 : 0);
    }
  }
  return samples;
}

std::vector<Sample> draw_contrastive_patches(const Sample& whole, const Patches& patches,
                                             Random& random) {
  const std::vector<Rgb> scaled = patches.scaled(whole.picture);
  Map density = whole.target;
  normalise(density);
  const auto cells = static_cast<double>(density.size.area());
  std::vector<double> cumulative(density.values.begin(), density.values.end());
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());

  std::vector<Sample> samples(kPositivePatches + kNegativePatches);
  for (int i = 0; Sample& sample : samples) {
    std::size_t cell = random.below(cumulative.size());
    if (i++ < kPositivePatches) {
      const double drawn = random.uniform() * cumulative.back();
      cell = std::ranges::lower_bound(cumulative, drawn) - cumulative.begin();
    }
    const auto [y, x] = std::div(static_cast<int>(cell), density.size.width);
    const Point location{(x + random.uniform()) / density.size.width,
                         (y + random.uniform()) / density.size.height};
    const double odds = density.values[cell] * cells * kPositivePatches / kNegativePatches;
    sample.picture = patches.mosaic(scaled, location, 1);
    sample.target = Map({1, 1}, static_cast<float>(odds / (1 + odds)));
  }
  return samples;
}

Sample make_sample(const Example& example, const SampleOptions& options, Random& random) {
  const auto& [augment, input, logits, target, degrade, teachers_centre_bias, extent,
               teachers_input] = options;
  Sample sample;
  const double side = random.uniform(augment.crop, 1);
  sample.across = {random.uniform(0, 1 - side * extent.x), side * extent.x};
  sample.down = {random.uniform(0, 1 - side * extent.y), side * extent.y};
  if (augment.flip && random.uniform() < 0.5)
    sample.across = {sample.across.start + sample.across.length, -sample.across.length};

  const auto brightness = static_cast<float>(1 + random.uniform(-1, 1) * augment.colour);
  const auto saturation = static_cast<float>(1 + random.uniform(-1, 1) * augment.colour);
  const auto show = [&](const Rgb& picture, Size size) {
    Rgb shown = view(picture, sample, size, Interpolation::cubic);
    if (augment.colour > 0) jitter_colour(shown, brightness, saturation);
    return shown;
  };
  const Rgb whole = read_for_view(example, sample.across, sample.down, input);
  sample.picture = show(whole, input);
  if (teachers_input) sample.for_teacher = show(whole, *teachers_input);
  if (degrade != nullptr) sample.degraded = show((*degrade)(whole, random), input);

  if (target == Target::saliency) {
    if (teachers_centre_bias != nullptr) {
      sample.target = teacher_target(example, sample, logits, *teachers_centre_bias);
      sample.fixations = sample.target;
    } else {
      sample.target = view(full_saliency_map(example), sample, logits, Interpolation::linear);
      sample.fixations = gaze_target(example, sample, logits);
    }
    if (augment.rotate > 0 || augment.shift > 0) warp(sample, augment, random);
    return sample;
  }
  sample.target = gaze_target(example, sample, logits);
  if (std::ranges::max(sample.target.values) > 0) normalise(sample.target);
  sample.teacher = Map(logits);
  const SoftLabel label = example.teacher ? example.teacher() : SoftLabel();
  if (example.teacher) {
    sample.teacher = view(label.density, sample, logits, Interpolation::linear);
    normalise(sample.teacher);
  }
  if (const auto& heads = example.heads ? example.heads : label.heads)
    sample.heads = encode_heads(*heads, example.size, sample.across, sample.down, logits);
  return sample;
}

}  // namespace fovea
