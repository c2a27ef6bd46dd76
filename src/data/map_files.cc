#include "data/map_files.h"

#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "fovea/image.h"
#include "image/format.h"
#include "metrics/surface.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

bool is_npy(const fs::path& file) { return lower_case(file.extension()) == ".npy"; }

}  // namespace

Field read_map(const fs::path& file) {
  Field map = is_npy(file) ? decode_npy(read_file(file, limits::kArray), file)
                           : converted<double>(Image::open(file).levels());
  if (!moments_of(map).finite()) {
    fail(ErrorCode::corrupt, file, ": holds NaN or infinity. Replace those values with numbers.");
  }
  return map;
}

MapFolder::MapFolder(fs::path folder) : folder_(std::move(folder)) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const fs::path& file = entry.path();
    if (entry.is_regular_file() && (is_npy(file) || looks_like_picture(file))) {
      by_stem_.emplace(file.stem(), file);
    }
  }
}

// A map may also be named after the picture's whole name, as in a.jpg.png.
fs::path MapFolder::file_for(const Stimulus& stimulus) const {
  const fs::path stem =
      by_stem_.contains(stimulus.name) ? fs::path(stimulus.name) : stimulus.image.filename();
  if (by_stem_.count(stem) == 1) return by_stem_.find(stem)->second;
  if (by_stem_.empty() && (fs::exists(folder_ / "map") || fs::exists(folder_ / "density"))) {
    fail(ErrorCode::not_found, folder_, ": holds no maps itself. Give its folder map or density.");
  }
  fail(ErrorCode::not_found, folder_, ": has ", by_stem_.count(stem), " maps for ",
       stimulus.image.filename(), ". Give exactly one, such as ", stimulus.name, ".png or ",
       stimulus.name, ".npy.");
}

}  // namespace fovea
