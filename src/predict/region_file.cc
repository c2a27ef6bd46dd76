#include <array>
#include <tuple>

#include "base/fail.h"
#include "base/text.h"
#include "codecs/format.h"
#include "fovea/regions.h"
#include "io/json.h"
#include "tables/table.h"

namespace fovea {
namespace {

// `place` is where it was read.
NamedBox make_region(const std::string& place, std::string_view name, std::string_view image,
                     const std::array<double, 4>& numbers) {
  if (trim(name).empty())
    fail(ErrorCode::invalid_argument, place, ": a region has no name. Name it, or delete it.");
  try {
    return {std::string(name), round_box(numbers[0], numbers[1], numbers[2], numbers[3]),
            std::string(image)};
  } catch (const Error& error) {
    fail(error.code(), place, ": ", error.what());
  }
}

std::vector<NamedBox> from_json(const TextFile& file) {
  std::vector<NamedBox> regions;
  try {
    const nlohmann::json whole = file.json();
    // An object is a line of `fovea regions --json`.
    for (const nlohmann::json& item : whole.is_object() ? whole.at("regions") : whole) {
      regions.push_back(
          make_region(file.path, item.at("name").get<std::string>(),
                      item.value("image", item.value("file", item.value("filename", ""))),
                      {item.at("x"), item.at("y"), item.at("width"), item.at("height")}));
    }
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::invalid_argument, file.path, ": ", describe_json_error(error),
         ". Write it like ",
         R"([{"name": "logo", "x": 40, "y": 20, "width": 300, "height": 120}].)");
  }
  return regions;
}

std::vector<NamedBox> from_table(const TextFile& file) {
  Table table = Table::open(file, {"x", "y"});
  const std::size_t name = table.require({"name", "region"});
  const std::array columns = {table.require({"x"}), table.require({"y"}),
                              table.require({"width", "w"}), table.require({"height", "h"})};
  const Column image = table.column({"image", "draft", "file", "filename", "picture", "stimulus",
                                     "path", "image name", "image file", "image path"});
  // Any other column that holds pictures' names is meant to choose among them.
  const auto require_no_other_image = [&] {
    for (std::size_t i = 0; i < table.header().size() && !image; ++i) {
      if (i == name || !has_picture_extension(table.text(i))) continue;
      fail(ErrorCode::invalid_argument, table.place(), ": the column \"", table.header()[i],
           "\" seems to name the picture. Call it image, or delete it.");
    }
  };
  std::vector<NamedBox> regions;
  while (table.next()) {
    require_no_other_image();
    std::ignore = table.point(columns[0], columns[1]);  // It may settle the decimal mark.
    std::array<double, 4> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = table.number(columns[i]);
    regions.push_back(make_region(table.place(), table.text(name), table.text(image), numbers));
  }
  return regions;
}

}  // namespace

std::vector<NamedBox> read_regions(const std::filesystem::path& file) {
  const TextFile text = TextFile::read(file, limits::kSettings);
  const std::size_t first = text.content.find_first_not_of(" \t\r\n");
  const bool is_json =
      first != std::string::npos && (text.content[first] == '[' || text.content[first] == '{');
  std::vector<NamedBox> regions = is_json ? from_json(text) : from_table(text);
  if (regions.empty())
    fail(ErrorCode::invalid_argument, file,
         ": has no regions. Add some, or leave it out to find the hot spots.");
  return regions;
}

}  // namespace fovea
