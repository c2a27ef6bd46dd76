// Any table with a fixation a row: fovea's own, or one whose columns the user names.

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "import/trackers/recording.h"
#include "import/trackers/table_checks.h"
#include "tables/table.h"

namespace fovea {

std::optional<Recording> read_named_columns(const Export& source) {
  std::optional<Table> table =
      Table::find(source.file, {source.column("x", "x"), source.column("y", "y")});
  if (!table) return std::nullopt;
  const ImportOptions& options = *source.options;
  const std::size_t x = table->require({source.column("x", "x")});
  const std::size_t y = table->require({source.column("y", "y")});
  const Column image = source.find(*table, "image", {"image"});
  const Column observer = source.find(*table, "observer", kObserverColumns);
  const Column trial = source.find(*table, "trial", {"trial"});
  const Column duration = source.find(*table, "duration_ms", {"duration_ms"});
  const Column onset = options.columns.contains("time_ms")
                           ? Column()
                           : source.find(*table, "onset_ms", {"onset_ms"});
  const Column time = onset ? onset : source.find(*table, "time_ms", {"time_ms"});

  const Column eye = table->column({"eye"});
  const Column event = table->column({"event", "event type", "type"});
  const Column other_time = time ? Column() : table->column({"t", "time", "timestamp"});

  const bool on_screen = options.screen || options.placement || options.shown_at;
  Recording recording{.format = "Table", .onsets_on_a_clock = !onset, .is_plain_table = true};
  if (const auto unused = table->names_except({x, y, image, observer, trial, duration, time});
      !unused.empty()) {
    recording.notes.push_back(message("columns that were not used: ", comma_separated(unused), ". ",
                                      option("columns"), " ROLE=NAME gives one a role."));
  }
  recording.fixations.reserve(std::min<std::size_t>(std::ranges::count(source.file.content, '\n'),
                                                    source.file.content.size() / 16));
  std::vector<double> other_times;
  std::map<std::string, ByEye> by_observer;  // Of the rows that name an eye.
  while (table->next()) {
    if (const std::string kind = lower_case(std::string(table->text(event)));
        kind == "saccade" || kind == "blink") {
      ++recording.other_rows[kNotFixations];
      continue;
    }
    const RawFixation row{.stimulus = std::string(table->text(image)),
                          .observer = std::string(table->text(observer)),
                          .trial = std::string(table->text(trial)),
                          .point = table->optional_point(x, y),
                          .onset_ms = table->optional_number(time),
                          .duration_ms = table->optional_number(duration),
                          .shown = on_screen ? std::nullopt : std::optional(kPicturePixels),
                          .drop_reason = image && table->text(image).empty() ? kNoStimulus : "",
                          .line = table->line()};
    const char side = parse_eye(table->text(eye));
    if (side == '?') {
      recording.fixations.push_back(row);
    } else {
      by_observer[row.observer][side].push_back(row);
    }
    if (const auto stamp = parse_number(table->text(other_time))) other_times.push_back(*stamp);
  }
  for (auto& [name, by_eye] : by_observer)
    add_selected_eye(std::move(by_eye), source.eye(), recording);
  if (!by_observer.empty()) std::ranges::sort(recording.fixations, {}, &RawFixation::line);
  require_fixations(recording, other_times, source.file.path);
  require_usable_order(recording, options, source.file.path);
  return recording;
}

}  // namespace fovea
