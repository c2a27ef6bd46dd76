// SMI BeGaze: the event export, and the event statistics.

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "import/trackers/recording.h"
#include "tables/table.h"

namespace fovea {
namespace {

std::string first_or_empty(const std::vector<std::string_view>& values) {
  return values.empty() ? std::string() : std::string(values.front());
}

// The file's name in "# Message: photo.jpg". Clicks and keys are "UE-" messages.
std::string parse_stimulus(std::string_view description) {
  constexpr std::string_view kMark = "# Message:";
  if (!description.starts_with(kMark)) return {};
  const std::string_view text = trim(description.substr(kMark.size()));
  const std::string extension = lower_case(stimulus_path(std::string(text)).extension());
  const bool is_file = extension.size() >= 4 && extension.size() <= 5 && extension[1] >= 'a';
  return is_file && !text.starts_with("UE-") ? std::string(text) : std::string();
}

std::optional<Size> find_screen(const TextFile& file) {
  const std::vector<std::string_view> area = preamble(file, "Calibration Area:");
  const auto sides =
      area.size() == 2 ? point_from(parse_number(area[0]), parse_number(area[1])) : std::nullopt;
  if (!sides || !Size{100'000, 100'000}.contains(*sides)) return std::nullopt;
  return Size{static_cast<int>(sides->x), static_cast<int>(sides->y)};
}

// Rows of all kinds follow one another. A user event's description is where a fixation's end is.
Recording read_events(Table& table, const Export& source) {
  table.allow_any_length();
  const std::size_t kind = table.require({"Event Type"});
  const std::size_t start = table.require({"Start"});
  const std::size_t duration = table.require({"Duration"});
  const std::size_t x = table.require({"Location X"});
  const std::size_t y = table.require({"Location Y"});
  const Column trial = source.find(table, "trial", {"Trial"});

  Recording recording{.format = "SMI BeGaze events", .screen = find_screen(source.file)};
  const std::string observer = first_or_empty(preamble(source.file, "Subject:"));
  ByEye by_eye;
  std::vector<StimulusOnset> onsets;
  while (table.next()) {
    if (table.text(kind).starts_with("Fixation")) {
      by_eye[table.text(kind).back()].push_back({.observer = observer,
                                                 .trial = std::string(table.text(trial)),
                                                 .point = table.point(x, y),
                                                 .onset_ms = table.number(start) / 1000,
                                                 .duration_ms = table.number(duration) / 1000});
      continue;
    }
    ++recording.other_rows[kNotFixations];
    const std::string stimulus = parse_stimulus(table.text(start + 1));
    if (!stimulus.empty()) onsets.push_back({table.number(start) / 1000, stimulus});
  }

  std::ranges::stable_sort(onsets, {}, &StimulusOnset::time_ms);
  if (onsets.empty()) {
    onsets.push_back({0, first_or_empty(preamble(source.file, "Stimulus:"))});
    recording.onsets_on_a_clock = true;
  }
  for (const RawFixation& fixation : select_eye(std::move(by_eye), source.eye(), recording)) {
    assign_to_stimuli(fixation, onsets, recording);
  }
  return recording;
}

Recording read_statistics(Table& table, const Export& source) {
  const std::size_t x =
      table.require({"Fixation Position X [px]", "Visual Intake Position X [px]"});
  const std::size_t y =
      table.require({"Fixation Position Y [px]", "Visual Intake Position Y [px]"});
  const Column category = table.column({"Category"});
  const Column stimulus = source.find(table, "image", {"Stimulus"});
  const Column observer = source.find(table, "observer", {"Participant"});
  const Column trial = source.find(table, "trial", {"Trial"});
  const Column eye = table.column({"Eye L/R"});
  const Column onset = source.find(table, "onset_ms", {"Event Start Trial Time [ms]"});
  const Column duration = source.find(table, "duration_ms", {"Event Duration [ms]"});

  Recording recording{.format = "SMI BeGaze event statistics"};
  std::map<std::string, ByEye> by_observer;
  while (table.next()) {
    if (category && table.text(category) != "Fixation" && table.text(category) != "Visual Intake") {
      ++recording.other_rows[kNotFixations];
      continue;
    }
    const std::string_view name = table.text(stimulus);
    const std::string who(table.text(observer));
    by_observer[who][parse_eye(table.text(eye))].push_back(
        {.stimulus = std::string(name),
         .observer = who,
         .trial = std::string(table.text(trial)),
         .point = table.optional_point(x, y),
         .onset_ms = table.optional_number(onset),
         .duration_ms = table.optional_number(duration),
         .shown = kShownPixels,
         .drop_reason = stimulus && (name.empty() || name == "-") ? kNoStimulus : ""});
  }
  for (auto& [who, by_eye] : by_observer)
    add_selected_eye(std::move(by_eye), source.eye(), recording);
  return recording;
}

}  // namespace

std::optional<Recording> read_smi(const Export& source) {
  if (auto table = Table::find(source.file, {"Event Type", "Location X"})) {
    return read_events(*table, source);
  }
  if (auto table = Table::find(source.file, {"Event Start Trial Time [ms]"})) {
    return read_statistics(*table, source);
  }
  const std::string_view head = std::string_view(source.file.content).substr(0, 8192);
  if (head.starts_with("[BeGaze]") || head.contains("Point of Regard")) {
    fail(ErrorCode::unsupported_format, source.file.path,
         ": holds no fixations. In BeGaze, export the events or the event statistics, not raw "
         "data.");
  }
  return std::nullopt;
}

}  // namespace fovea
