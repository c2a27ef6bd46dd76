#include "fovea/candidate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "dataset/map_files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// One kind of file given as another would score, but wrongly. These are the signs of that.
void check_kind(const fs::path& file, const Field& map, Stored kind) {
  const auto [least, peak] = std::ranges::minmax(map.values);
  if (kind == Stored::densities && least < 0) {
    fail(ErrorCode::corrupt, file, ": has negative values, which no density has. Give logarithms ",
         "with ", option("log_densities"), " or ", option("ig_log_baseline"),
         ", and plain maps with ", option("maps"), ".");
  }
  if (kind != Stored::log_densities || least < 0 || peak == 0) return;
  const double sum = std::accumulate(map.values.begin(), map.values.end(), 0.0);
  fail(ErrorCode::corrupt, file, ": has no negative value, so it is no log density. Give it with ",
       std::abs(sum - 1) < 0.01 ? message(option("densities"), ".")
                                : message(option("maps"), " or ", option("densities"), "."));
}

Field read_stored(const fs::path& file, Stored kind) {
  Field map = read_map(file);
  if (kind != Stored::maps) check_kind(file, map, kind);
  if (kind == Stored::log_densities) {
    const double peak = std::ranges::max(map.values);
    for (double& value : map.values) value = std::exp(value - peak);
  }
  return map;
}

}  // namespace

Candidate Candidate::model(std::string name, Predictor predictor) {
  Candidate candidate{std::move(name), predictor.gives_densities(), {}, predictor.description()};
  candidate.records_all_pictures = predictor.records_all_pictures();
  candidate.has_seen = [predictor](const Stimulus& stimulus) {
    return predictor.has_seen(Image::open(stimulus.image));
  };
  candidate.estimate = [predictor = std::move(predictor)](const Stimulus& stimulus) {
    const Prediction seen = predictor.predict(Image::open(stimulus.image), {.threads = 1});
    return Estimate{converted<double>(seen.density()),
                    seen.has_own_mask() ? std::optional(seen.mask()) : std::nullopt};
  };
  return candidate;
}

Candidate Candidate::stored(const fs::path& path, Stored kind, const Dataset& data) {
  Candidate candidate{path.string(), kind != Stored::maps, {}};
  if (!fs::is_directory(path)) {
    candidate.estimate = [map = read_stored(path, kind)](const Stimulus&) { return Estimate{map}; };
    return candidate;
  }
  const MapFolder folder(path);
  std::map<std::string, fs::path> files;
  std::vector<std::pair<const Stimulus*, fs::path>> maps;
  for (const Stimulus* stimulus : data.with_gaze())
    files[stimulus->name] = maps.emplace_back(stimulus, folder.file_for(*stimulus)).second;
  require_upright_maps(maps);
  candidate.estimate = [files = std::move(files), kind](const Stimulus& stimulus) {
    return Estimate{read_stored(files.at(stimulus.name), kind)};
  };
  return candidate;
}

}  // namespace fovea
