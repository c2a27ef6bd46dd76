// Any table with a fixation a row: fovea's own, or one whose columns the user names.

#include "data/table.h"
#include "import/trackers/recording.h"

namespace fovea {

std::optional<Recording> read_named_columns(const Export& source) {
  std::optional<Table> table =
      Table::find(source.file, {source.column("x", "x"), source.column("y", "y")});
  if (!table) return std::nullopt;
  const auto find = [&](const std::string& role) -> Column {
    const std::string_view name = source.column(role, role);
    return source.options->columns.contains(role) ? table->require({name}) : table->column({name});
  };
  const std::size_t x = table->require({source.column("x", "x")});
  const std::size_t y = table->require({source.column("y", "y")});
  const Column image = find("image");
  const Column observer = find("observer");
  const Column trial = find("trial");
  const Column duration = find("duration_ms");
  const Column onset = source.options->columns.contains("time_ms") ? Column() : find("onset_ms");
  const Column time = onset ? onset : find("time_ms");

  const ImportOptions& options = *source.options;
  const bool on_screen = options.screen || options.placement || options.shown_at;
  Recording recording{.format = "Table", .onsets_on_a_clock = !onset, .is_plain_table = true};
  while (table->next()) {
    recording.sightings.push_back(
        {.stimulus = std::string(table->text(image)),
         .observer = std::string(table->text(observer)),
         .trial = std::string(table->text(trial)),
         .point = point_from(table->optional_number(x), table->optional_number(y)),
         .onset_ms = table->optional_number(time),
         .duration_ms = table->optional_number(duration),
         .shown = on_screen ? std::nullopt : std::optional(kPicturePixels),
         .fault = image && table->text(image).empty() ? kNoStimulus : "",
         .line = table->line()});
  }
  return recording;
}

}  // namespace fovea
