#include "fovea/dataset.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/fail.h"
#include "base/names.h"
#include "codecs/format.h"
#include "dataset/description.h"
#include "dataset/fixation_table.h"
#include "dataset/fractions.h"
#include "dataset/map_files.h"
#include "dataset/name_table.h"
#include "fovea/image.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLayout = "A data set holds images/, and fixations.csv or maps/.";

constexpr auto kGroundTruths = std::to_array<std::string_view>({"fixations", "maps"});

std::vector<fs::path> list_pictures(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && looks_like_picture(entry.path())) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Stimulus> read_stimuli(const fs::path& folder) {
  const std::vector<fs::path> files = list_pictures(folder);
  std::map<fs::path, int> stems;
  for (const fs::path& file : files) ++stems[file.stem()];
  std::vector<Stimulus> stimuli;
  stimuli.reserve(files.size());
  for (const fs::path& file : files) {
    stimuli.push_back({.name = stems[file.stem()] == 1 ? file.stem() : file.filename(),
                       .image = file,
                       .size = Image::open(file).size()});
  }
  return stimuli;
}

// Fixations with no observer might be anyone's, so then nobody can be predicted from the others.
void keep_observers(const NameTable& observers, std::size_t first_unnamed_line, Dataset& data) {
  if (first_unnamed_line == 0) {
    data.observers = observers.names();
    return;
  }
  for (Stimulus& stimulus : data.stimuli) stimulus.observers = {};
  if (observers.names().empty()) return;
  data.notes.push_back(message(data.folder / "fixations.csv", ':', first_unnamed_line,
                               ": names no observer, so that column is not used."));
}

void read_fixations(Dataset& data) {
  FixationTable table(data);
  NameTable observers;
  std::size_t first_unnamed_line = 0;
  std::size_t rows = 0;
  FractionCount fractions;
  for (; table.next(); ++rows) {
    Stimulus& stimulus = data.stimuli[table.stimulus()];
    const Point p = table.point();
    fractions.add(p);
    if (!stimulus.size.contains(p)) {
      ++data.dropped_fixations;
      continue;
    }
    stimulus.fixations.push_back(p);
    stimulus.observers.push_back(observers.intern(table.observer()));
    if (stimulus.observers.back() < 0 && first_unnamed_line == 0)
      first_unnamed_line = table.cells().line();
  }
  keep_observers(observers, first_unnamed_line, data);

  const fs::path file = data.folder / "fixations.csv";
  constexpr const char* kRemedy = "Give x and y in the picture's pixels, from 0 at the top left.";
  if (fractions.are_most()) {
    fail(ErrorCode::corrupt, file, ": most coordinates lie in 0..1, as if normalised. ", kRemedy);
  }
  if (2 * data.dropped_fixations > rows) {
    fail(ErrorCode::corrupt, file, ": ", data.dropped_fixations, " of ", rows,
         " fixations are outside their picture. ", kRemedy);
  }
}

// Beside fixations, only the pictures that have some get a map.
void find_maps(Dataset& data, bool has_fixations) {
  const MapFolder folder(data.folder / "maps");
  for (Stimulus& stimulus : data.stimuli) {
    if (!has_fixations || !stimulus.fixations.empty()) stimulus.map = folder.file_for(stimulus);
  }
}

void note_omissions(Dataset& data) {
  if (data.dropped_fixations > 0) {
    data.notes.push_back(message(
        data.folder,
        ": fixations dropped for being outside their picture: ", data.dropped_fixations, "."));
  }
  const auto without_gaze = std::ranges::count(data.stimuli, false, &Stimulus::has_gaze);
  if (without_gaze > 0 && without_gaze < std::ssize(data.stimuli)) {
    data.notes.push_back(
        message(data.folder, ": pictures left out for having no fixation: ", without_gaze, "."));
  }
}

}  // namespace

std::string_view to_string(GroundTruth truth) {
  return kGroundTruths.at(static_cast<std::size_t>(truth));
}

GroundTruth parse_ground_truth(std::string_view name) {
  return parse_name<GroundTruth>(kGroundTruths, name, "ground truth");
}

Dataset Dataset::open(const fs::path& folder, std::optional<GroundTruth> truth) {
  if (!fs::is_directory(folder / "images")) {
    fail(ErrorCode::not_found, folder / "images", ": no such folder. ", kLayout);
  }
  Dataset data;
  data.folder = folder;
  data.name = fs::canonical(folder).filename();
  if (fs::exists(folder / "dataset.json")) {
    const Description description = read_description(folder / "dataset.json");
    if (!description.name.empty()) data.name = description.name;
    data.sigma_px = description.sigma_px;
  }
  data.stimuli = read_stimuli(folder / "images");

  const bool has_fixations = fs::exists(folder / "fixations.csv");
  const bool has_maps = fs::is_directory(folder / "maps");
  data.ground_truth =
      truth.value_or(has_maps && !has_fixations ? GroundTruth::maps : GroundTruth::fixations);
  if (truth && !(truth == GroundTruth::maps ? has_maps : has_fixations)) {
    fail(ErrorCode::not_found, folder, ": has no ", to_string(*truth),
         " to take as the ground truth. ", kLayout);
  }
  if (has_fixations) read_fixations(data);
  if (data.ground_truth == GroundTruth::maps) find_maps(data, has_fixations);
  if (has_fixations && has_maps && !truth) {
    data.notes.push_back(
        message(folder, ": its ground truth is the blurred fixations, and its maps/ are not used. ",
                "Evaluating with ", option("ground_truth"), " maps scores against those."));
  }
  note_omissions(data);
  return data;
}

void Dataset::require_gaze() const {
  if (std::ranges::none_of(stimuli, &Stimulus::has_gaze)) {
    fail(ErrorCode::not_found, folder, ": no picture has any gaze. ", kLayout);
  }
  std::vector<FractionCount> by_observer(observers.size());
  std::vector<std::pair<const Stimulus*, fs::path>> maps;
  for (const Stimulus& stimulus : stimuli) {
    for (std::size_t i = 0; i < stimulus.observers.size(); ++i)
      by_observer.at(stimulus.observers[i]).add(stimulus.fixations.at(i));
    if (!stimulus.map.empty()) maps.emplace_back(&stimulus, stimulus.map);
  }
  for (std::size_t i = 0; i < observers.size(); ++i) {
    if (!by_observer[i].are_most_of_several()) continue;
    fail(ErrorCode::corrupt, folder / "fixations.csv", ": the coordinates of the observer \"",
         observers[i],
         "\" lie in 0..1, and the others' do not. Convert them to pixels, or delete their rows.");
  }
  require_upright_maps(maps);
}

std::vector<const Stimulus*> Dataset::with_gaze() const {
  std::vector<const Stimulus*> pictures;
  for (const Stimulus& stimulus : stimuli) {
    if (stimulus.has_gaze()) pictures.push_back(&stimulus);
  }
  return pictures;
}

std::size_t Dataset::fixations() const {
  std::size_t count = 0;
  for (const Stimulus& stimulus : stimuli) count += stimulus.fixations.size();
  return count;
}

}  // namespace fovea
