#include "fovea/dataset.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/files.h"
#include "data/table.h"
#include "fovea/image.h"
#include "image/format.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && looks_like_picture(entry.path())) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Stimulus> read_stimuli(const fs::path& folder) {
  const std::vector<fs::path> files = pictures_in(folder);
  std::map<fs::path, int> stems;
  for (const fs::path& file : files) ++stems[file.stem()];
  std::vector<Stimulus> stimuli;
  stimuli.reserve(files.size());
  for (const fs::path& file : files) {
    stimuli.push_back({.name = stems[file.stem()] == 1 ? file.stem() : file.filename(),
                       .image = file,
                       .size = Image::open(file).size(),
                       .fixations = {},
                       .map = {}});
  }
  return stimuli;
}

void read_description(const fs::path& file, Dataset& data) {
  constexpr const char* kExample = R"(It should be like {"name": "study", "sigma_px": 24}.)";
  constexpr double kWidestSigma = 10'000;
  try {
    const auto json = nlohmann::json::parse(read_file(file));
    data.name = json.value("name", data.name);
    if (json.contains("sigma_px") && !json["sigma_px"].is_null()) {
      const double sigma = json["sigma_px"];
      if (sigma <= 0 || sigma > kWidestSigma) {
        fail(ErrorCode::corrupt, file, ": sigma_px is ", sigma,
             ". Give a width in pixels, above 0.");
      }
      data.sigma_px = sigma;
    }
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::corrupt, file, ": ", error.what(), ". ", kExample);
  }
}

void read_fixations(const fs::path& file, Dataset& data) {
  std::map<std::string, Stimulus*> by_file;
  for (Stimulus& stimulus : data.stimuli) by_file[stimulus.image.filename()] = &stimulus;

  std::size_t rows = 0;
  std::size_t in_unit_square = 0;
  for (TableReader table(file, {"image", "x", "y"}); table.next(); ++rows) {
    const auto found = by_file.find(table.text(0));
    if (found == by_file.end()) {
      fail(ErrorCode::not_found, table.place(), ": there is no picture \"", table.text(0), "\" in ",
           data.folder / "images", ". Give the file's name, with its extension.");
    }
    const Point p{table.number(1), table.number(2)};
    Stimulus& stimulus = *found->second;
    if (p.x >= 0 && p.x < stimulus.size.width && p.y >= 0 && p.y < stimulus.size.height) {
      stimulus.fixations.push_back(p);
    } else {
      ++data.dropped_fixations;
    }
    if (p.x >= 0 && p.x <= 1 && p.y >= 0 && p.y <= 1) ++in_unit_square;
  }

  constexpr const char* kRemedy = "Give x and y in the picture's pixels, from 0 at the top left.";
  if (2 * in_unit_square > rows) {
    fail(ErrorCode::corrupt, file, ": most coordinates lie in 0..1, as if normalised. ", kRemedy);
  }
  if (2 * data.dropped_fixations > rows) {
    fail(ErrorCode::corrupt, file, ": ", data.dropped_fixations, " of ", rows,
         " fixations are outside their picture. ", kRemedy);
  }
}

void find_maps(const fs::path& folder, Dataset& data) {
  std::multimap<fs::path, fs::path> by_stem;
  for (const fs::path& file : pictures_in(folder)) by_stem.emplace(file.stem(), file);
  for (Stimulus& stimulus : data.stimuli) {
    const fs::path stem = stimulus.image.stem();
    if (by_stem.count(stem) != 1) {
      fail(ErrorCode::not_found, folder, ": has ", by_stem.count(stem), " maps for ",
           stimulus.image.filename(), ". Give exactly one, such as ", stem, ".png.");
    }
    stimulus.map = by_stem.find(stem)->second;
  }
}

}  // namespace

Dataset Dataset::open(const fs::path& folder) {
  constexpr const char* kLayout = "A data set holds images/, and fixations.csv or maps/.";
  if (!fs::is_directory(folder / "images")) {
    fail(ErrorCode::not_found, folder / "images", ": no such folder. ", kLayout);
  }
  Dataset data;
  data.folder = folder;
  data.name = fs::canonical(folder).filename();
  if (fs::exists(folder / "dataset.json")) read_description(folder / "dataset.json", data);
  data.stimuli = read_stimuli(folder / "images");

  if (fs::exists(folder / "fixations.csv")) {
    read_fixations(folder / "fixations.csv", data);
  } else if (fs::is_directory(folder / "maps")) {
    find_maps(folder / "maps", data);
  }
  if (std::ranges::none_of(data.stimuli, &Stimulus::has_gaze)) {
    fail(ErrorCode::not_found, folder, ": no picture has any gaze. ", kLayout);
  }
  return data;
}

}  // namespace fovea
