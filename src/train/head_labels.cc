#include "train/head_labels.h"

#include <array>

#include "base/fail.h"
#include "tables/table.h"

namespace fovea {

std::map<std::string, std::vector<Head>> read_head_labels(const std::filesystem::path& file) {
  const TextFile text = TextFile::read(file, limits::kTable);
  Table table = Table::open(text, {"image", "x", "y"});
  const std::size_t image = table.require({"image"});
  const std::array columns = {table.require({"x"}), table.require({"y"}), table.require({"width"}),
                              table.require({"height"})};
  std::map<std::string, std::vector<Head>> heads;
  while (table.next()) {
    std::vector<Head>& own = heads[std::string(table.text(image))];
    const std::optional<Point> corner = table.optional_point(columns[0], columns[1]);
    if (!corner) continue;
    const Point sides = table.point(columns[2], columns[3]);
    if (sides.x < 1 || sides.y < 1) {
      fail(ErrorCode::corrupt, table.place(),
           ": a head is under a pixel across. Give its box in the picture's pixels.");
    }
    try {
      own.push_back({round_box(corner->x, corner->y, sides.x, sides.y)});
    } catch (const Error& error) {
      fail(error.code(), table.place(), ": ", error.what());
    }
  }
  return heads;
}

}  // namespace fovea
