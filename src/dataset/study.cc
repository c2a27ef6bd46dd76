#include "dataset/study.h"

#include <algorithm>
#include <format>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "codecs/exif.h"
#include "dataset/description.h"
#include "fovea/image.h"
#include "io/files.h"
#include "tables/table.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;
using Pictures = std::span<const Study::Picture* const>;

void copy_picture(const Study::Picture& picture, const fs::path& folder) {
  std::string bytes = remove_location(read_file(picture.file));
  if (picture.as_stored && Image::open(picture.file).is_turned()) {
    bytes = remove_orientation(std::move(bytes));
    if (Image::from_bytes(bytes, picture.file).is_turned()) {
      fail(ErrorCode::unsupported_format, picture.file,
           ": has a rotation tag that its gaze ignores. Remove the tag, or give the published "
           "JPEG.");
    }
  }
  write_file(folder / "images" / picture.name, bytes);
  if (picture.map.empty()) return;
  // One that goes by its picture's whole name may have to: a.jpg may stand beside a.png.
  const fs::path stem =
      picture.map.stem() == picture.name ? picture.name : fs::path(picture.name).stem().string();
  write_file(folder / "maps" / message(stem, picture.map.extension()), read_file(picture.map));
}

template <typename Predicate>
bool any_fixation(Pictures pictures, const Predicate& predicate) {
  return std::ranges::any_of(pictures, [&](const Study::Picture* picture) {
    return std::ranges::any_of(picture->fixations, predicate);
  });
}

std::string time_cell(std::optional<float> milliseconds) {
  return milliseconds ? std::format(",{:.7g}", *milliseconds) : ",";
}

// Columns that would be empty are left out.
void write_fixations(const Study& study, Pictures pictures, const fs::path& file) {
  const bool observers = any_fixation(pictures, [](const Fixation& f) { return f.observer >= 0; });
  const bool trials = any_fixation(pictures, [](const Fixation& f) { return f.trial >= 0; });
  const bool onsets =
      any_fixation(pictures, [](const Fixation& f) { return f.onset_ms.has_value(); });
  const bool durations =
      any_fixation(pictures, [](const Fixation& f) { return f.duration_ms.has_value(); });

  FileAppender out(file);
  out.append(message("image,x,y", observers ? ",observer" : "", trials ? ",trial" : "",
                     onsets ? ",onset_ms" : "", durations ? ",duration_ms" : "", '\n'));
  for (const Study::Picture* picture : pictures) {
    const std::string name = csv_cell(picture->name);
    std::string rows;
    for (const Fixation& f : picture->fixations) {
      rows += std::format("{},{:.12g},{:.12g}", name, f.point.x, f.point.y);
      if (observers) rows += ',' + csv_cell(study.observers.name(f.observer));
      if (trials) rows += ',' + csv_cell(study.trials.name(f.trial));
      if (onsets) rows += time_cell(f.onset_ms);
      if (durations) rows += time_cell(f.duration_ms);
      rows += '\n';
    }
    out.append(rows);
  }
  out.close();
}

}  // namespace

void Study::note(const std::string& text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(text);
}

void write_dataset(const Study& study, Pictures pictures, const fs::path& folder) {
  for (const Study::Picture* picture : pictures) copy_picture(*picture, folder);
  if (any_fixation(pictures, [](const Fixation&) { return true; })) {
    write_fixations(study, pictures, folder / "fixations.csv");
  }
  write_description(folder / "dataset.json", {study.name, study.sigma_px});
}

}  // namespace fovea
