#include "imgproc/boxes.h"

#include <cstdint>

namespace fovea {

Box cells_to_pixels(Box cells, Size grid, Size picture) {
  const auto first = [](std::int64_t cell, int count, int pixels) {
    return static_cast<int>(cell * pixels / count);
  };
  const auto end = [](std::int64_t cell, int count, int pixels) {
    return static_cast<int>((cell * pixels + count - 1) / count);
  };
  const int x = first(cells.x, grid.width, picture.width);
  const int y = first(cells.y, grid.height, picture.height);
  return {x, y, end(cells.right(), grid.width, picture.width) - x,
          end(cells.bottom(), grid.height, picture.height) - y};
}

Box expand(Box box, double fraction, Size picture) {
  const auto across = static_cast<int>(fraction * box.width);
  const auto down = static_cast<int>(fraction * box.height);
  return intersection({box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down},
                      full_box(picture));
}

void require_inside(Box box, Size picture, const std::string& what) {
  if (box.is_part_of(picture)) return;
  fail(ErrorCode::invalid_argument, what, to_string(box), " is outside the ", picture,
       " picture, or partly so. Give X,Y,W,H in its pixels, from 0 at the top left.");
}

}  // namespace fovea
