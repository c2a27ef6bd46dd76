// The fixation report of EyeLink's Data Viewer.

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "dataset/name_table.h"
#include "import/trackers/recording.h"
#include "tables/table.h"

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
Variables read_variables(Table table) {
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
  const std::size_t x = table->require({"CURRENT_FIX_X"});
  const std::size_t y = table->require({"CURRENT_FIX_Y"});
  const Column observer = source.find(*table, "observer", {"RECORDING_SESSION_LABEL"});
  const Column trial = source.find(*table, "trial", {"TRIAL_INDEX"});
  const Column onset = source.find(*table, "onset_ms", {"CURRENT_FIX_START"});
  const Column duration = source.find(*table, "duration_ms", {"CURRENT_FIX_DURATION"});
  const Column eye = table->column({"EYE_USED"});
  const Column index = table->column({"CURRENT_FIX_INDEX"});

  Recording recording{.format = "EyeLink fixation report"};
  std::string name(source.column("image", ""));
  if (name.empty()) name = stimulus_variable(read_variables(*table), source, recording);
  const Column image = name.empty() ? Column() : table->require({name});
  NameTable trials;
  std::vector<ByEye> by_trial;
  while (table->next()) {
    const std::string_view stimulus = table->text(image);
    const std::size_t number =
        trials.intern(message(table->text(observer), '\t', table->text(trial)));
    by_trial.resize(std::max(by_trial.size(), number + 1));
    by_trial[number][parse_eye(table->text(eye))].push_back(
        {.stimulus = std::string(stimulus),
         .observer = std::string(table->text(observer)),
         .trial = std::string(table->text(trial)),
         .point = table->optional_point(x, y),
         .onset_ms = table->optional_number(onset),
         .duration_ms = table->optional_number(duration),
         .drop_reason = image && (stimulus.empty() || stimulus == ".") ? kNoStimulus : "",
         .index = table->optional_number(index)});
  }
  for (ByEye& own : by_trial) add_selected_eye(std::move(own), source.eye(), recording);
  return recording;
}

}  // namespace fovea
