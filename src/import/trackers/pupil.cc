// Pupil Labs: Core's surfaces, and Cloud's and Neon's Marker Mapper and Reference Image Mapper.

#include <set>

#include "base/fail.h"
#include "import/trackers/recording.h"
#include "tables/table.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

struct Layout {
  const char* format;
  std::size_t on_picture;
  std::size_t x;
  std::size_t y;
  StimulusRect shown;
  Column time;
  double ms_a_unit;
  Column duration;
};

std::optional<Layout> detect_layout(Table& table) {
  const auto cloud = [&](const char* format, std::string_view flag, std::string_view unit,
                         StimulusRect shown) {
    return Layout{format,
                  table.require({flag}),
                  table.require({message("fixation x [", unit, ']')}),
                  table.require({message("fixation y [", unit, ']')}),
                  shown,
                  table.column({"start timestamp [ns]"}),
                  1e-6,
                  table.column({"duration [ms]"})};
  };
  if (constexpr auto kFlag = "fixation detected on surface"; table.column({kFlag})) {
    return cloud("Pupil Labs Marker Mapper", kFlag, "normalized", kPictureFractions);
  }
  if (constexpr auto kFlag = "fixation detected in reference image"; table.column({kFlag})) {
    return cloud("Pupil Labs Reference Image Mapper", kFlag, "px", kPicturePixels);
  }
  if (!table.column({"on_surf", "on_srf"})) return std::nullopt;
  return Layout{"Pupil Core surface",
                table.require({"on_surf", "on_srf"}),
                table.require({"norm_pos_x"}),
                table.require({"norm_pos_y"}),
                {.anchor = {0, 1}, .extent = Point{1, -1}},  // y runs up.
                table.column({"start_timestamp"}),
                1000,
                table.column({"duration"})};
}

// Neon Player gives the part of the fixation's samples that were on the surface.
bool is_on_picture(Table& table, std::size_t flag) {
  const bool is_number = table.text(flag).find_first_of(".,") != std::string_view::npos;
  return is_number ? table.number(flag) >= 0.5 : table.flag(flag);
}

// By recording. Empty if one name is on them all, as when a lab never changes it.
std::map<std::string, std::string, std::less<>> read_wearers(const fs::path& file) {
  const fs::path sections = file.parent_path() / "sections.csv";
  if (!fs::exists(sections)) return {};
  const TextFile text = TextFile::read(sections);
  std::optional<Table> table = Table::find(text, {"recording id", "wearer name"});
  std::map<std::string, std::string, std::less<>> wearers;
  std::set<std::string> names;
  while (table && table->next()) {
    const std::string name(table->text(table->column({"wearer name"})));
    wearers.emplace(table->text(table->column({"recording id"})), name);
    names.insert(name);
  }
  if (names.size() < 2) wearers.clear();
  return wearers;
}

}  // namespace

std::optional<Recording> read_pupil(const Export& source) {
  std::optional<Table> table;
  for (const char* column : {"norm_pos_x", "fixation x [normalized]", "fixation x [px]"}) {
    if (!table) table = Table::find(source.file, {column});
  }
  if (!table) return std::nullopt;
  const fs::path& file = source.file.path;
  const std::optional<Layout> layout = detect_layout(*table);
  if (!layout) {
    fail(ErrorCode::unsupported_format, file,
         ": its positions are in the scene camera's frame, not on a ",
         "picture. Export the fixations on a surface, or on a reference image.");
  }
  const std::size_t id = table->require({"fixation id", "id"});
  const Column session = table->column({"recording id"});
  const Column observer = source.find(*table, "observer", {});
  const Column image = source.find(*table, "image", {});
  // A recording has a section for each time that the surface was shown.
  const Column trial = source.find(*table, "trial", {"section id", "recording id"});
  const auto wearers = read_wearers(file);

  // A recording's surfaces are in one folder, so that stands for the observer.
  Recording recording{.format = layout->format,
                      .onsets_on_a_clock = true,
                      .observer_path = fs::absolute(file).parent_path()};
  if (const fs::path beside = file.parent_path() / "reference_image.jpeg";
      !image && fs::exists(beside)) {
    recording.picture = beside;
  }
  constexpr std::string_view kSurface = "fixations_on_surface_";
  const std::string stem = file.stem();
  RawFixation fixation{.stimulus = stem.starts_with(kSurface) ? stem.substr(kSurface.size()) : "",
                       .shown = layout->shown,
                       .drop_reason = "off the surface"};
  bool times_are_rounded = false;  // A spreadsheet leaves six digits, as in 1.67041E+18.
  while (table->next()) {
    const std::string own(table->text(observer ? observer : session));
    fixation.observer = !observer && wearers.contains(own) ? wearers.at(own) : own;
    fixation.trial = table->text(trial);
    if (image) fixation.stimulus = table->text(image);
    RawFixation& kept =
        recording.find_or_add(message(own, '\t', table->text(session), '\t', fixation.trial, '\t',
                                      fixation.stimulus, '\t', table->text(id)),
                              fixation);
    if (kept.point || !is_on_picture(*table, layout->on_picture)) continue;
    kept.drop_reason = {};
    kept.point = table->optional_point(layout->x, layout->y);
    kept.duration_ms = table->optional_number(layout->duration);
    if (const auto time = table->optional_number(layout->time))
      kept.onset_ms = *time * layout->ms_a_unit;
    times_are_rounded |= table->text(layout->time).find_first_of("eE") != std::string_view::npos;
  }
  for (RawFixation& kept : recording.fixations) {
    if (times_are_rounded) kept.onset_ms.reset();
  }
  return recording;
}

}  // namespace fovea
