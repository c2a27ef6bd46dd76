#include "dataset/study.h"

#include <algorithm>
#include <array>
#include <charconv>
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

// With at most so many digits. The shortest form is by far the quickest to write, and mostly fits.
template <typename Number>
void append_number(std::string& row, std::optional<Number> number, int digits) {
  row += ',';
  if (!number) return;
  std::array<char, 32> text{};
  char* const first = text.data();
  const auto [stop, too_long] =
      std::to_chars(first, first + digits, *number, std::chars_format::fixed);
  row.append(first, too_long == std::errc() ? stop
                                            : std::to_chars(first, first + text.size(), *number,
                                                            std::chars_format::general, digits)
                                                  .ptr);
}

std::vector<std::string> name_cells(const NameTable& table) {
  std::vector<std::string> cells = {","};  // Of no name, whose number is -1.
  for (const std::string& name : table.names()) cells.push_back(',' + csv_cell(name));
  return cells;
}

// Columns that would be empty are left out.
void write_fixations(const Study& study, Pictures pictures, const fs::path& file) {
  const bool observers = any_fixation(pictures, [](const Fixation& f) { return f.observer >= 0; });
  const bool trials = any_fixation(pictures, [](const Fixation& f) { return f.trial >= 0; });
  const bool onsets =
      any_fixation(pictures, [](const Fixation& f) { return f.onset_ms.has_value(); });
  const bool durations =
      any_fixation(pictures, [](const Fixation& f) { return f.duration_ms.has_value(); });

  const std::vector<std::string> observer_cells = name_cells(study.observers);
  const std::vector<std::string> trial_cells = name_cells(study.trials);
  FileAppender out(file);
  out.append(message("image,x,y", observers ? ",observer" : "", trials ? ",trial" : "",
                     onsets ? ",onset_ms" : "", durations ? ",duration_ms" : "", '\n'));
  for (const Study::Picture* picture : pictures) {
    const std::string name = csv_cell(picture->name);
    std::string rows;
    for (const Fixation& f : picture->fixations) {
      rows += name;
      append_number<double>(rows, f.point.x, 12);
      append_number<double>(rows, f.point.y, 12);
      if (observers) rows += observer_cells[f.observer + 1];
      if (trials) rows += trial_cells[f.trial + 1];
      if (onsets) append_number(rows, f.onset_ms, 7);
      if (durations) append_number(rows, f.duration_ms, 7);
      rows += '\n';
    }
    out.append(rows);
  }
  out.close();
}

}  // namespace

void Study::note(const std::string& text) {
  if (!std::ranges::contains(notes, text)) notes.push_back(text);
}

void write_dataset(const Study& study, Pictures pictures, const fs::path& folder) {
  for (const Study::Picture* picture : pictures) copy_picture(*picture, folder);
  if (any_fixation(pictures, [](const Fixation&) { return true; })) {
    write_fixations(study, pictures, folder / "fixations.csv");
  }
  write_description(folder / "dataset.json", {study.name, study.sigma_px});
}

}  // namespace fovea
