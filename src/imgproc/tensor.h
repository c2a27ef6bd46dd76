// A dense array of floats, and a network's named weights.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "fovea/error.h"
#include "fovea/raster.h"

namespace fovea {

using Shape = std::vector<std::int64_t>;

inline std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

// Row-major.
struct Tensor {
  Shape shape;
  std::vector<float> values;

  bool operator==(const Tensor&) const = default;
};

using Weights = std::map<std::string, Tensor>;

inline Tensor to_tensor(const Map& map) { return {{map.size.height, map.size.width}, map.values}; }

// From [height, width], with any further dimensions of length 1.
inline Map to_map(const Tensor& tensor) {
  if (tensor.shape.size() < 2 || tensor.values.empty() ||
      tensor.shape[0] * tensor.shape[1] != std::ssize(tensor.values)) {
    throw Error(ErrorCode::corrupt, "a tensor that should be a map has another shape");
  }
  Map map({static_cast<int>(tensor.shape[1]), static_cast<int>(tensor.shape[0])});
  map.values = tensor.values;
  return map;
}

}  // namespace fovea
