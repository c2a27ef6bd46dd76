#include "dataset/map_files.h"

#include <cmath>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "codecs/format.h"
#include "fovea/image.h"
#include "io/files.h"
#include "io/npy.h"
#include "metrics/map_with_stats.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

bool is_npy(const fs::path& file) { return lower_case(file.extension()) == ".npy"; }

Size read_map_size(const fs::path& file) {
  constexpr std::size_t kLongestHeader = 1 << 12;
  if (!is_npy(file)) return Image::open(file).size();
  require_within(file, limits::kArray);
  return decode_npy_size(read_file(file, kLongestHeader), file);
}

bool is_transposed(Size map, Size picture) {
  const double own = std::log(1.0 * map.width / map.height);
  const double wanted = std::log(1.0 * picture.width / picture.height);
  return std::abs(own + wanted) < 0.25 * std::abs(wanted) && std::abs(own + wanted) < 0.05;
}

}  // namespace

void require_upright_maps(const std::vector<std::pair<const Stimulus*, fs::path>>& maps) {
  std::set<Size> sizes;
  std::vector<std::size_t> transposed;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const Size size = *sizes.insert(read_map_size(maps[i].second)).first;
    if (is_transposed(size, maps[i].first->size)) transposed.push_back(i);
  }
  if (transposed.empty() || (sizes.size() == 1 && transposed.size() < maps.size())) return;
  const auto& [stimulus, file] = maps[transposed.front()];
  fail(
      ErrorCode::corrupt, file, ": is ", read_map_size(file), ", and ", stimulus->image.filename(),
      " is ", stimulus->size,
      ", so the map seems transposed or turned. Save it as height x width of the upright picture.");
}

Field read_map(const fs::path& file) {
  Field map = is_npy(file) ? decode_npy(read_file(file, limits::kArray), file)
                           : converted<double>(Image::open(file).levels());
  if (!compute_moments(map).finite()) {
    fail(ErrorCode::corrupt, file, ": holds NaN or infinity. Replace those values with numbers.");
  }
  return map;
}

MapFolder::MapFolder(fs::path folder) : folder_(std::move(folder)) {
  if (!fs::exists(folder_)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const fs::path& file = entry.path();
    if (entry.is_regular_file() && (is_npy(file) || looks_like_picture(file))) {
      by_stem_.emplace(file.stem(), file);
    }
  }
}

// A map may also be named after the picture's whole name, as in a.jpg.png.
fs::path MapFolder::stem_for(const Stimulus& stimulus) const {
  return by_stem_.contains(stimulus.name) ? fs::path(stimulus.name) : stimulus.image.filename();
}

fs::path MapFolder::find(const Stimulus& stimulus) const {
  const fs::path stem = stem_for(stimulus);
  return by_stem_.count(stem) == 1 ? by_stem_.find(stem)->second : fs::path();
}

fs::path MapFolder::file_for(const Stimulus& stimulus) const {
  if (fs::path file = find(stimulus); !file.empty()) return file;
  if (by_stem_.empty() && (fs::exists(folder_ / "map") || fs::exists(folder_ / "density"))) {
    fail(ErrorCode::not_found, folder_, ": holds no maps itself. Give its folder map or density.");
  }
  fail(ErrorCode::not_found, folder_, ": has ", by_stem_.count(stem_for(stimulus)), " maps for ",
       stimulus.image.filename(), ". Give exactly one, such as ", stimulus.name, ".png or ",
       stimulus.name, ".npy.");
}

}  // namespace fovea
