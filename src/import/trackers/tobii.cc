// Tobii Pro Lab and Tobii Studio. A row is a sample, and repeats the values of its fixation.

#include <algorithm>
#include <functional>

#include "base/fail.h"
#include "import/trackers/recording.h"
#include "tables/table.h"

namespace fovea {
namespace {

struct Layout {
  std::size_t id;
  std::size_t x;
  std::size_t y;
  Column kind = {};  // Without it, every row with an id is of a fixation.
  Column stimulus = {};
  Column duration = {};
  // Fills in what the row says of the picture.
  std::function<void(Table&, RawFixation&)> place = {};
  std::string only_stimulus = {};
};

// Tells when a picture comes on, and so a trial begins.
class Trials {
 public:
  void see(const std::string& session, std::string_view stimulus, std::optional<double> time) {
    if (session != session_ || stimulus != stimulus_ || count_ == 0) {
      session_ = session;
      stimulus_ = stimulus;
      start_ = time;
      ++count_;
    }
  }
  [[nodiscard]] std::string name() const { return std::to_string(count_); }
  [[nodiscard]] std::optional<double> since_start(std::optional<double> time) const {
    return time && start_ ? std::optional(*time - *start_) : std::nullopt;
  }

 private:
  std::string session_;
  std::string stimulus_;
  std::optional<double> start_;
  int count_ = 0;
};

// Onsets come out in the file's own unit. `table` is a copy, so it can be read for several layouts.
void read_rows(Table table, const Layout& layout, const Export& source, Recording& recording) {
  const Column observer = source.find(table, "observer", {"Participant name"});
  const Column own_trial = source.find(table, "trial", {});
  const Column session = table.column({"Recording name"});
  const Column event = table.column({"Event"});
  const Column sensor = table.column({"Sensor"});
  const Column time =
      table.column({"Recording timestamp", "Recording timestamp [μs]", "Recording timestamp [µs]",
                    "Recording timestamp [ms]", "Timestamp"});
  const std::vector<std::string_view> subject = preamble(source.file, "Subject:");

  Trials trials;
  while (table.next()) {
    // These fall inside a fixation and may lack its picture's name.
    if (!table.text(event).empty() || table.text(sensor) == "Mouse") {
      ++recording.other_rows[kNotFixations];
      continue;
    }
    const std::string who(observer || subject.empty() ? table.text(observer) : subject.front());
    const std::string whose = message(who, '\t', table.text(session), '\t', table.text(own_trial));
    const std::string_view name =
        layout.stimulus ? table.text(layout.stimulus) : layout.only_stimulus;
    const std::optional<double> now = table.optional_number(time);
    trials.see(whose, name, now);
    if (table.text(layout.id).empty() || (layout.kind && table.text(layout.kind) != "Fixation")) {
      ++recording.other_rows[kNotFixations];
      continue;
    }
    const bool blank = name.empty() || name == "No media" || name == "Eyetracker Calibration";
    RawFixation& kept = recording.find_or_add(
        whose + '\t' + std::string(name) + '\t' + std::string(table.text(layout.id)),
        {.stimulus = std::string(name),
         .observer = who,
         .trial = own_trial ? std::string(table.text(own_trial)) : trials.name(),
         .onset_ms = trials.since_start(now),
         .duration_ms = table.optional_number(layout.duration),
         .drop_reason = layout.stimulus && blank ? kNoStimulus : ""});
    if (kept.point) continue;
    kept.point = table.optional_point(layout.x, layout.y);
    layout.place(table, kept);
  }
}

// Few versions label the timestamp's unit. But fixations follow one another at little more than
// their durations, which are always in milliseconds.
void onsets_to_milliseconds(const Table& table, Recording& recording) {
  if (table.column({"Recording timestamp [ms]"})) return;
  std::vector<double> paces;
  for (std::size_t i = 1; i < recording.fixations.size(); ++i) {
    const RawFixation& a = recording.fixations[i - 1];
    const RawFixation& b = recording.fixations[i];
    if (a.trial == b.trial && a.onset_ms && b.onset_ms && a.duration_ms && *a.duration_ms > 0) {
      paces.push_back((*b.onset_ms - *a.onset_ms) / *a.duration_ms);
    }
  }
  std::ranges::sort(paces);
  const bool labelled = !table.column({"Recording timestamp"});
  const bool micro = labelled || (!paces.empty() && paces[paces.size() / 2] > 100);
  for (RawFixation& fixation : recording.fixations) {
    if (!labelled && paces.empty()) fixation.onset_ms.reset();
    if (fixation.onset_ms && micro) *fixation.onset_ms /= 1000;
  }
}

Column pro_lab_duration(const Table& table) {
  return table.column({"Gaze event duration", "Gaze event duration [ms]",
                       "Eye movement event duration", "Eye movement event duration [ms]"});
}

// Glasses: a set of columns for each still picture that the gaze was mapped onto.
std::vector<Layout> mapped_layouts(Table& table) {
  std::vector<Layout> layouts;
  for (const std::string& column : table.header()) {
    const std::size_t open = column.find('[');
    if (!column_key(column).starts_with("mappedfixationx") || open == std::string::npos) continue;
    const std::string name = column.substr(open);
    layouts.push_back(
        {.id = table.require({"Mapped eye movement type index " + name}),
         .x = table.require({column}),
         .y = table.require({"Mapped fixation Y " + name}),
         .kind = table.column({"Mapped eye movement type " + name, "Eye movement type"}),
         .duration = pro_lab_duration(table),
         .place = [](Table&, RawFixation& fixation) { fixation.shown = kPicturePixels; },
         .only_stimulus = name.substr(1, name.rfind(']') - 1)});
  }
  return layouts;
}

Layout screen_layout(Table& table, const Export& source, Recording& recording) {
  const bool fractions = table.column({"Fixation point X (MCSnorm)"}).has_value();
  const auto point = [&](const std::string& axis) {
    const std::string name = "Fixation point " + axis;
    return fractions ? table.require({name + " (MCSnorm)"})
                     : table.require({name, name + " [DACS px]"});
  };
  const auto corner = [&](const std::string& axis) {
    const std::string name = "Presented Media position " + axis;
    return table.column({name + " (DACSpx)", name + " (RCSpx)"});
  };
  const auto pixels = [&](const std::string& name) { return table.column({name, name + " [px]"}); };
  const auto place =
      [fractions, &recording, left = corner("X"), top = corner("Y"),
       width = pixels("Presented Media width"), height = pixels("Presented Media height"),
       across = pixels("Recording resolution width"),
       down = pixels("Recording resolution height")](Table& row, RawFixation& fixation) {
        const std::optional<Point> extent = row.optional_point(width, height);
        if (fractions) {
          fixation.shown = kPictureFractions;
          if (extent) fixation.screen_width = extent->x;
        } else if (const auto anchor = row.optional_point(left, top); anchor && extent) {
          fixation.shown = {*anchor, extent};
        } else if (const auto screen = row.optional_point(across, down);
                   screen && Size{100'000, 100'000}.contains(*screen)) {
          recording.screen = {static_cast<int>(screen->x), static_cast<int>(screen->y)};
        }
      };
  return {
      .id = table.require({"Eye movement type index"}),
      .x = point("X"),
      .y = point("Y"),
      .kind = table.require({"Eye movement type"}),
      .stimulus = source.find(table, "image", {"Presented Media name", "Presented Stimulus name"}),
      .duration = pro_lab_duration(table),
      .place = place};
}

Recording read_pro_lab(Table& table, const Export& source) {
  Recording recording{.format = "Tobii Pro Lab"};
  const bool on_screen =
      table
          .column({"Presented Media name", "Presented Stimulus name", "Fixation point X (MCSnorm)"})
          .has_value();
  const std::vector<Layout> layouts =
      on_screen ? std::vector{screen_layout(table, source, recording)} : mapped_layouts(table);
  if (layouts.empty()) {
    fail(ErrorCode::unsupported_format, source.file.path,
         ": its positions are in the scene video, not on a ",
         "picture. Export \"Presented Media name\", or for glasses the \"Mapped fixation\" "
         "columns.");
  }
  for (const Layout& layout : layouts) read_rows(table, layout, source, recording);
  recording.onsets_on_a_clock = !on_screen;
  onsets_to_milliseconds(table, recording);
  return recording;
}

// Positions count from the corner of the picture, at the size at which it was shown.
Recording read_studio(Table& table, const char* format, const std::string& x, const std::string& y,
                      const Export& source) {
  const auto place = [width = table.column({"MediaWidth"}), height = table.column({"MediaHeight"})](
                         Table& row, RawFixation& fixation) {
    const std::optional<Point> extent = row.optional_point(width, height);
    fixation.shown = extent ? StimulusRect{.extent = extent} : kShownPixels;
  };
  const Layout layout{.id = table.require({"FixationIndex"}),
                      .x = table.require({x}),
                      .y = table.require({y}),
                      .kind = table.column({"GazeEventType"}),
                      .stimulus = source.find(table, "image", {"MediaName", "StimuliName"}),
                      .duration = table.column({"GazeEventDuration", "FixationDuration"}),
                      .place = place};
  Recording recording{.format = format};
  table.allow_any_length();  // Rows of events stop early.
  read_rows(table, layout, source, recording);
  return recording;
}

}  // namespace

std::optional<Recording> read_tobii(const Export& source) {
  const TextFile& file = source.file;
  if (auto table = Table::find(file, {"Eye movement type"})) return read_pro_lab(*table, source);
  if (auto table = Table::find(file, {"GazeEventType"})) {
    return read_studio(*table, "Tobii Studio 3", "FixationPointX (MCSpx)", "FixationPointY (MCSpx)",
                       source);
  }
  if (auto table = Table::find(file, {"MappedFixationPointX"})) {
    return read_studio(*table, "Tobii Studio 1 or 2", "MappedFixationPointX",
                       "MappedFixationPointY", source);
  }
  if (Table::find(file, {"Recording", "Participant", "TOI"})) {
    fail(ErrorCode::unsupported_format, file.path,
         ": is Tobii's Metrics export, which has no gaze on ",
         "pictures. Use Data Export, or name this table's columns with ", option("columns"), ".");
  }
  return std::nullopt;
}

}  // namespace fovea
