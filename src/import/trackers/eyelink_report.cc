// The fixation report of EyeLink's Data Viewer.

#include <algorithm>
#include <array>

#include "data/table.h"
#include "import/trackers/recording.h"

namespace fovea {
namespace {

bool is_data_viewers(std::string_view column) {
  constexpr auto kStarts = std::to_array(
      {"CURRENT_FIX", "NEXT_", "PREVIOUS_", "TRIAL_", "RECORDING_SESSION", "IP_", "EYE_USED"});
  return std::ranges::any_of(kStarts, [key = column_key(column)](const char* start) {
    return key.starts_with(column_key(start));
  });
}

// The experimenter's own columns. `table` is a copy, so the caller's is not moved on.
Variables variables_of(Table table) {
  Variables variables;
  std::vector<std::pair<std::size_t, std::vector<std::string>*>> columns;
  for (std::size_t i = 0; const std::string& name : table.header()) {
    if (!is_data_viewers(name) && !variables.contains(name))
      columns.emplace_back(i, &variables[name]);
    ++i;
  }
  while (table.next()) {
    for (const auto& [column, values] : columns) values->emplace_back(table.text(column));
  }
  return variables;
}

}  // namespace

std::optional<Recording> read_eyelink_report(const Export& source) {
  std::optional<Table> table = Table::find(source.file, {"CURRENT_FIX_X"});
  if (!table) return std::nullopt;
  const auto find = [&](const std::string& role, std::string_view usual) -> Column {
    const std::string_view name = source.column(role, usual);
    return name == usual ? table->column({name}) : table->require({name});
  };
  const std::size_t x = table->require({"CURRENT_FIX_X"});
  const std::size_t y = table->require({"CURRENT_FIX_Y"});
  const Column observer = find("observer", "RECORDING_SESSION_LABEL");
  const Column trial = find("trial", "TRIAL_INDEX");
  const Column onset = find("onset_ms", "CURRENT_FIX_START");
  const Column duration = find("duration_ms", "CURRENT_FIX_DURATION");

  Recording recording{.format = "EyeLink fixation report"};
  std::string name(source.column("image", ""));
  if (name.empty()) name = stimulus_variable(variables_of(*table), source, recording);
  const Column image = name.empty() ? Column() : table->require({name});
  while (table->next()) {
    const std::string_view stimulus = table->text(image);
    recording.sightings.push_back(
        {.stimulus = std::string(stimulus),
         .observer = std::string(table->text(observer)),
         .trial = std::string(table->text(trial)),
         .point = point_from(table->optional_number(x), table->optional_number(y)),
         .onset_ms = table->optional_number(onset),
         .duration_ms = table->optional_number(duration),
         .fault = image && (stimulus.empty() || stimulus == ".") ? kNoStimulus : ""});
  }
  return recording;
}

}  // namespace fovea
