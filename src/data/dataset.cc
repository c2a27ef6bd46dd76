#include "fovea/dataset.h"

#include <algorithm>
#include <map>

#include "core/fail.h"
#include "data/description.h"
#include "data/fixation_table.h"
#include "data/map_files.h"
#include "data/numbering.h"
#include "fovea/image.h"
#include "image/format.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLayout = "A data set holds images/, and fixations.csv or maps/.";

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
                       .size = Image::open(file).size()});
  }
  return stimuli;
}

// Fixations with no observer might be anyone's, so then nobody can be predicted from the others.
void keep_observers(const Numbering& observers, std::size_t first_unnamed_line, Dataset& data) {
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
  Numbering observers;
  std::size_t first_unnamed_line = 0;
  std::size_t rows = 0;
  std::size_t in_unit_square = 0;
  for (; table.next(); ++rows) {
    Stimulus& stimulus = data.stimuli[table.stimulus()];
    const Point p = table.point();
    if (p.x >= 0 && p.x <= 1 && p.y >= 0 && p.y <= 1) ++in_unit_square;
    if (!stimulus.size.contains(p)) {
      ++data.dropped_fixations;
      continue;
    }
    stimulus.fixations.push_back(p);
    stimulus.observers.push_back(observers.number_of(table.observer()));
    if (stimulus.observers.back() < 0 && first_unnamed_line == 0)
      first_unnamed_line = table.cells().line();
  }
  keep_observers(observers, first_unnamed_line, data);

  const fs::path file = data.folder / "fixations.csv";
  constexpr const char* kRemedy = "Give x and y in the picture's pixels, from 0 at the top left.";
  if (2 * in_unit_square > rows) {
    fail(ErrorCode::corrupt, file, ": most coordinates lie in 0..1, as if normalised. ", kRemedy);
  }
  if (2 * data.dropped_fixations > rows) {
    fail(ErrorCode::corrupt, file, ": ", data.dropped_fixations, " of ", rows,
         " fixations are outside their picture. ", kRemedy);
  }
}

void note_what_is_left_out(Dataset& data) {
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

Dataset Dataset::open(const fs::path& folder) {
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

  if (fs::exists(folder / "fixations.csv")) {
    read_fixations(data);
  } else if (fs::is_directory(folder / "maps")) {
    const MapFolder maps(folder / "maps");
    for (Stimulus& stimulus : data.stimuli) stimulus.map = maps.file_for(stimulus);
  }
  note_what_is_left_out(data);
  return data;
}

void Dataset::require_gaze() const {
  if (std::ranges::none_of(stimuli, &Stimulus::has_gaze)) {
    fail(ErrorCode::not_found, folder, ": no picture has any gaze. ", kLayout);
  }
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
