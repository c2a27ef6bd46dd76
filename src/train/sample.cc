#include "train/sample.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "metrics/spots.h"
#include "train/degrade.h"

namespace fovea {
namespace {

template <typename Pixels>
Pixels view(const Pixels& whole, const Sample& sample, Size size, Interpolation interpolation) {
  const auto axis = [interpolation](int inputs, Interval part, int outputs) {
    return resize_filter(inputs, {part.start * inputs, part.length * inputs}, outputs,
                         interpolation);
  };
  return filter(whole, axis(whole.size.width, sample.across, size.width),
                axis(whole.size.height, sample.down, size.height));
}

void recolour(Rgb& picture, float brightness, float saturation) {
  for (std::size_t i = 0; i < picture.values.size(); i += 3) {
    const std::span<std::uint8_t> pixel = std::span(picture.values).subspan(i, 3);
    const float grey = static_cast<float>(pixel[0] + pixel[1] + pixel[2]) / 3;
    for (std::uint8_t& value : pixel) {
      const float changed = brightness * (grey + saturation * (static_cast<float>(value) - grey));
      value = static_cast<std::uint8_t>(std::clamp(changed + 0.5F, 0.0F, 255.0F));
    }
  }
}

Map whole_levels(const Example& example) {
  constexpr Protocol kProtocol = Protocol::tuebingen;
  const Spots spots = spots_of(example.size, example.fixations, kProtocol);
  Map map = example.map
                ? example.map()
                : converted<float>(empirical_map(example.size, spots, example.sigma, kProtocol));
  if (const float peak = std::ranges::max(map.values); peak > 0) {
    for (float& value : map.values) value /= peak;
  }
  return map;
}

// Turned about its centre and moved, by nearest pixels. What comes into view is 0.
template <typename T, int Channels>
Raster<T, Channels> warped(const Raster<T, Channels>& in, double angle, Point move) {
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
  sample.picture = warped(sample.picture, angle, move);
  const double scale = static_cast<double>(sample.target.size.width) / sample.picture.size.width;
  sample.target = warped(sample.target, angle, {scale * move.x, scale * move.y});
}

}  // namespace

Map levels_of(const Example& example, Size size) {
  return resize(whole_levels(example), size, Interpolation::linear);
}

std::vector<Sample> draw_places(const Sample& whole, const Patches& patches, Random& random) {
  const std::vector<Rgb> scaled = patches.scaled(whole.picture);
  const Size size = whole.target.size;
  std::vector<Sample> samples;
  for (const bool salient : {true, false}) {
    std::vector<Point> places;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        if (salient ? whole.target.at(x, y) > 0.9F : whole.target.at(x, y) < 0.1F) {
          places.push_back({(x + 0.5) / size.width, (y + 0.5) / size.height});
        }
      }
    }
    for (int i = 0; !places.empty() && i < (salient ? kSalientPlaces : kOtherPlaces); ++i) {
      Sample& sample = samples.emplace_back();
      sample.picture = patches.mosaic(scaled, places[random.below(places.size())], 1);
      sample.target = Map({1, 1}, salient ? 1 : 0);
    }
  }
  return samples;
}

Sample make_sample(const Example& example, const SampleOptions& options, Random& random) {
  const auto& [augment, input, logits, target, with_twin] = options;
  Sample sample;
  const double side = random.uniform(augment.crop, 1);
  sample.across = {random.uniform(0, 1 - side), side};
  sample.down = {random.uniform(0, 1 - side), side};
  if (augment.flip && random.uniform() < 0.5) sample.across = {sample.across.start + side, -side};

  // Twice the pixels that the crop needs is as good as all of them.
  const auto enough = [side](int stored, int needed) {
    return std::min(stored, static_cast<int>(2 * needed / side));
  };
  const Rgb whole = example.picture(
      {enough(example.size.width, input.width), enough(example.size.height, input.height)});
  sample.picture = view(whole, sample, input, Interpolation::cubic);
  const auto brightness = static_cast<float>(1 + random.uniform(-1, 1) * augment.colour);
  const auto saturation = static_cast<float>(1 + random.uniform(-1, 1) * augment.colour);
  recolour(sample.picture, brightness, saturation);
  if (with_twin) {
    sample.twin = view(degraded(whole, random), sample, input, Interpolation::cubic);
    recolour(*sample.twin, brightness, saturation);
  }

  if (target == Target::levels) {
    sample.target = view(whole_levels(example), sample, logits, Interpolation::linear);
    if (augment.rotate > 0 || augment.shift > 0) warp(sample, augment, random);
    return sample;
  }
  sample.target = example.map ? view(example.map(), sample, logits, Interpolation::linear)
                              : spread_points(example.fixations, example.size, sample.across,
                                              sample.down, logits);
  if (std::ranges::max(sample.target.values) > 0) normalise(sample.target);
  if (example.lesson) {
    sample.lesson = view(example.lesson(), sample, logits, Interpolation::linear);
    normalise(sample.lesson);
  }
  return sample;
}

}  // namespace fovea
