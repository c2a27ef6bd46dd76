#include "attention/watershed.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include "imgproc/boxes.h"

namespace fovea {
namespace {

// Both are fractions of a basin's peak.
constexpr float kMergingSaddle = 0.6F;  // A saddle above this merges it into a higher basin.
constexpr float kBoxLevel = 0.135F;     // exp(-2)

constexpr int kUnlabelled = -1;

// Basins are numbered as they are found, so a lower label has a higher peak. Merged ones form a
// union-find.
class Flooding {
 public:
  explicit Flooding(const Map& map) : map_(map), labels_(map.size, kUnlabelled) {}

  // Cells come by falling level. One with no labelled neighbour starts a basin.
  void add(int x, int y) {
    const float level = map_.at(x, y);
    const Box cell{x, y, 1, 1};
    int label = merge_neighbours(x, y);
    if (label == kUnlabelled) {
      label = static_cast<int>(basins_.size());
      basins_.push_back({level, cell});
      parents_.push_back(label);
    }
    labels_.at(x, y) = label;
    Basin& basin = basins_[label];
    if (level >= kBoxLevel * basin.peak) basin.cells = bounding_box(basin.cells, cell);
  }

  [[nodiscard]] std::vector<Basin> basins() const {
    std::vector<Basin> unmerged;
    for (int label = 0; label < std::ssize(basins_); ++label) {
      if (parents_[label] == label) unmerged.push_back(basins_[label]);
    }
    return unmerged;
  }

 private:
  [[nodiscard]] int root(int label) const {
    while (parents_[label] != label) label = parents_[label];
    return label;
  }

  // Returns the label of the cell's highest neighbour.
  int merge_neighbours(int x, int y) {
    const Box around = intersection({x - 1, y - 1, 3, 3}, full_box(map_.size));
    int label = kUnlabelled;
    float highest = -1;
    for (int v = around.y; v < around.bottom(); ++v) {
      for (int u = around.x; u < around.right(); ++u) {
        if (labels_.at(u, v) == kUnlabelled) continue;
        const int other = root(labels_.at(u, v));
        if (label != kUnlabelled && label != other)
          label = merge_at_saddle(label, other, map_.at(x, y));
        if (map_.at(u, v) > highest) label = root(other);
        highest = std::max(highest, map_.at(u, v));
      }
    }
    return label;
  }

  // Returns what `label` then is.
  int merge_at_saddle(int label, int other, float saddle) {
    const int higher = std::min(label, other);
    const int lower = std::max(label, other);
    if (saddle <= kMergingSaddle * basins_[lower].peak) return label;
    parents_[lower] = higher;
    basins_[higher].cells = bounding_box(basins_[higher].cells, basins_[lower].cells);
    return higher;
  }

  const Map& map_;
  Raster<int, 1> labels_;
  std::vector<Basin> basins_;
  std::vector<int> parents_;
};

}  // namespace

std::vector<Basin> watershed(const Map& map, float threshold) {
  std::vector<int> order;
  for (int cell = 0; cell < std::ssize(map.values); ++cell) {
    if (map.values[cell] >= threshold) order.push_back(cell);
  }
  std::ranges::stable_sort(order, std::greater(), [&](int cell) { return map.values[cell]; });
  Flooding flooding(map);
  for (const int cell : order) flooding.add(cell % map.size.width, cell / map.size.width);
  return flooding.basins();
}

}  // namespace fovea
