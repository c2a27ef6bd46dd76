// Gazepoint's _fixations.csv, and its _all_gaze.csv, where a fixation grows over many rows. Older
// versions write NAME-fix.csv and NAME.csv.

#include "base/fail.h"
#include "import/trackers/recording.h"
#include "tables/table.h"

namespace fovea {
namespace {

std::filesystem::path observer_path(const std::filesystem::path& file) {
  std::string stem = file.stem();
  for (const std::string_view ending : {"_fixations", "_all_gaze", "-fix", "_fix"}) {
    if (stem.ends_with(ending)) stem.resize(stem.size() - ending.size());
  }
  return file.parent_path() / stem;
}

}  // namespace

std::optional<Recording> read_gazepoint(const Export& source) {
  std::optional<Table> table = Table::find(source.file, {"FPOGX"});
  if (!table) return std::nullopt;
  const std::size_t x = table->require({"FPOGX"});
  const std::size_t y = table->require({"FPOGY"});
  const std::size_t id = table->require({"FPOGID"});
  const std::size_t valid = table->require({"FPOGV"});
  const Column media = source.find(*table, "image", {"MEDIA_NAME"});
  const Column observer = source.find(*table, "observer", {});
  const Column own_trial = source.find(*table, "trial", {});
  const Column start = table->column({"FPOGS"});
  const Column duration = table->column({"FPOGD"});
  const auto milliseconds = [&](Column column) -> std::optional<double> {
    const std::optional<double> seconds = table->optional_number(column);
    return seconds ? std::optional(1000 * *seconds) : std::nullopt;
  };

  Recording recording{.format = "Gazepoint",
                      .in_screen_fractions = true,
                      .observer_path = observer_path(source.file.path)};
  RawFixation fixation{.drop_reason = "flagged invalid"};
  int trial = 0;
  double last_id = 0;
  while (table->next()) {
    // Ids start again each time that a picture is shown.
    const double number = table->number(id);
    if (trial == 0 || table->text(media) != fixation.stimulus || number < last_id ||
        table->text(observer) != fixation.observer ||
        (own_trial && table->text(own_trial) != fixation.trial)) {
      ++trial;
    }
    last_id = number;
    fixation.stimulus = table->text(media);
    fixation.observer = table->text(observer);
    fixation.trial = own_trial ? std::string(table->text(own_trial)) : std::to_string(trial);
    RawFixation& kept = recording.find_or_add(message(trial, ' ', table->text(id)), fixation);
    if (!table->flag(valid)) continue;
    kept.drop_reason = media && kept.stimulus.empty() ? kNoStimulus : "";
    kept.point = table->optional_point(x, y);
    kept.onset_ms = milliseconds(start);
    kept.duration_ms = milliseconds(duration);
  }
  return recording;
}

}  // namespace fovea
