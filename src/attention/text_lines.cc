// The connected components of strong edges are letters or words, and those of one height side by
// side are a line.
#include "attention/text_lines.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "imgproc/boxes.h"

namespace fovea {
namespace {

constexpr int kLeastContrast = 32;  // Levels, between neighbouring pixels in any channel.
constexpr int kLeastHeight = 5;
constexpr int kMostForMergedLetters = 14;  // Higher letters stand apart.

struct Component {
  Box box;
  int runs = 0;  // Of edges along its rows. A letter gives two or more to a row.
  std::size_t parent = 0;
};

struct Run {
  int start;
  int end;
  std::size_t component;
};

// For union-find, with path halving.
std::size_t find_root(std::vector<Component>& all, std::size_t i) {
  while (all[i].parent != i) i = all[i].parent = all[all[i].parent].parent;
  return i;
}

void absorb(Component& kept, const Component& other) {
  kept.box = bounding_box(kept.box, other.box);
  kept.runs += other.runs;
}

// For each channel of each pixel but the last: 1 if it differs much from the next or the one below.
void mark_edges(const Rgb& picture, int y, std::span<std::uint8_t> marks) {
  const std::uint8_t* row = picture.row(y).data();
  const std::uint8_t* below = picture.row(y + 1).data();
#pragma omp simd
  for (std::size_t i = 0; i < marks.size(); ++i)
    marks[i] = std::max(std::abs(row[i] - row[i + 3]), std::abs(row[i] - below[i])) > kLeastContrast
                   ? 1
                   : 0;
}

std::vector<Component> keep_high_roots(const std::vector<Component>& all) {
  std::vector<Component> roots;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].parent == i && all[i].box.height >= kLeastHeight) roots.push_back(all[i]);
  }
  return roots;
}

std::vector<Component> find_components(const Rgb& picture) {
  const int width = picture.size.width - 1;
  std::vector<std::uint8_t> marks(3 * static_cast<std::size_t>(width));
  const auto is_edge = [&](std::size_t x) {
    return marks[3 * x] + marks[3 * x + 1] + marks[3 * x + 2] > 0;
  };
  std::vector<Component> all;
  std::vector<Run> above;
  std::vector<Run> runs;
  for (int y = 0; y + 1 < picture.size.height; ++y) {
    mark_edges(picture, y, marks);
    auto first_near = above.begin();
    for (int x = 0; x < width; ++x) {
      if (!is_edge(x)) continue;
      const int start = x;
      while (x < width && is_edge(x)) ++x;
      const std::size_t own = all.size();
      all.push_back({{start, y, x - start, 1}, 1, own});
      runs.push_back({start, x, own});
      while (first_near != above.end() && first_near->end < start) ++first_near;
      for (auto near = first_near; near != above.end() && near->start <= x; ++near) {
        const std::size_t root = find_root(all, near->component);
        if (root == own) continue;
        absorb(all[own], all[root]);
        all[root].parent = own;
      }
    }
    above.swap(runs);
    runs.clear();
  }
  return keep_high_roots(all);
}

bool share_a_line(Box a, Box b) {
  const auto [lower, taller] = std::minmax(a.height, b.height);
  const int overlap = std::min(a.bottom(), b.bottom()) - std::max(a.y, b.y);
  return taller < 2.5 * lower && overlap > 0.7 * lower;
}

}  // namespace

std::vector<Box> find_text_lines(const Rgb& small, Size picture) {
  if (std::min(small.size.width, small.size.height) < 2) return {};
  std::vector<Component> parts = find_components(small);
  const int tallest = std::min(small.size.width, small.size.height) / 3;
  std::erase_if(parts, [&](const Component& part) { return part.box.height > tallest; });
  std::ranges::stable_sort(parts, {}, [](const Component& part) { return part.box.x; });

  std::vector<Box> lines;
  for (auto first = parts.begin(); first != parts.end(); ++first) {
    Component& line = *first;
    if (line.runs == 0) continue;  // It is in a line already.
    int count = 1;
    for (auto next = first + 1;
         next != parts.end() && next->box.x < line.box.right() + line.box.height; ++next) {
      if (next->runs == 0 || !share_a_line(line.box, next->box)) continue;
      absorb(line, *next);
      next->runs = 0;
      ++count;
    }
    // Letters are about as wide as they are high, and each crosses a row twice or more.
    const double letters = 1.0 * line.box.width / line.box.height;
    const bool may_run_together =
        (count == 2 || line.box.height <= kMostForMergedLetters) && letters >= 3;
    if ((count >= 3 || may_run_together) && letters >= 1.2 &&
        line.runs >= std::max(4.0, 1.2 * letters) * line.box.height)
      lines.push_back(cells_to_pixels(line.box, small.size, picture));
  }
  return lines;
}

}  // namespace fovea
