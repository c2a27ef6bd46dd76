#include "metrics/field.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "metrics/kernels.h"

namespace fovea {
namespace {

using Filter = BasicFilter<double>;

Filter corner_aligned(int inputs, int outputs) {
  Filter filter;
  filter.taps = std::min(inputs, 2);
  for (int i = 0; i < outputs; ++i) {
    const double place = outputs == 1 ? 0 : static_cast<double>(i) * (inputs - 1) / (outputs - 1);
    const int first = std::min(static_cast<int>(place), inputs - filter.taps);
    filter.first.push_back(first);
    filter.weights.push_back(1 - (place - first));
    if (filter.taps == 2) filter.weights.push_back(place - first);
  }
  return filter;
}

// Each output is its nearest input plus weighted differences, which are 0 where the map is level.
Field resize_down(Field field, int height, Protocol protocol) {
  const int inputs = field.size.height;
  if (inputs == height) return field;
  const Filter down = protocol == Protocol::tuebingen
                          ? corner_aligned(inputs, height)
                          : resize_filter<double>(inputs, {0, static_cast<double>(inputs)}, height,
                                                  Interpolation::cubic);
  Field out({field.size.width, height});
  for (int y = 0; y < height; ++y) {
    const auto weights = down.weights_of(y);
    const auto heaviest = static_cast<int>(std::ranges::max_element(weights) - weights.begin());
    const auto nearest = field.row(down.first[y] + heaviest);
    const auto row = out.row(y);
    std::ranges::copy(nearest, row.begin());
    for (int tap = 0; tap < down.taps; ++tap) {
      const auto input = field.row(down.first[y] + tap);
      const double weight = weights[tap];
      for (std::size_t x = 0; x < row.size(); ++x) row[x] += weight * (input[x] - nearest[x]);
    }
  }
  return out;
}

}  // namespace

Field filter_down(const Field& field, const Filter& down) {
  Field out({field.size.width, down.outputs()});
  filter_columns(field, down, out);
  return out;
}

Field filter(const Field& field, const Filter& across, const Filter& down) {
  return filter_down(transposed(filter_down(transposed(field), across)), down);
}

Field blur(const Field& field, double sigma) {
  return filter(field, blur_filter<double>(field.size.width, sigma, Border::zero),
                blur_filter<double>(field.size.height, sigma, Border::zero));
}

Field resize(Field field, Size size, Protocol protocol) {
  if (field.size.width != size.width) {
    field = transposed(resize_down(transposed(field), size.width, protocol));
  }
  return resize_down(std::move(field), size.height, protocol);
}

}  // namespace fovea
