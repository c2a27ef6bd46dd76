#include "import/trackers/recording.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "codecs/format.h"
#include "import/trackers/unread_formats.h"

namespace fovea {

RawFixation& Recording::find_or_add(const std::string& id, const RawFixation& fixation) {
  const auto [entry, is_new] = ids.emplace(id, fixations.size());
  if (is_new) return fixations.emplace_back(fixation);
  ++other_rows["further rows of a fixation"];
  return fixations[entry->second];
}

std::optional<Point> point_from(std::optional<double> x, std::optional<double> y) {
  if (!x || !y) return std::nullopt;
  return Point{*x, *y};
}

std::vector<RawFixation> select_eye(ByEye by_eye, char wanted, Recording& recording) {
  if (by_eye.empty()) return {};
  const char eye = by_eye.contains(wanted) ? wanted : by_eye.begin()->first;
  for (const auto& [other, theirs] : by_eye) {
    recording.eyes.insert(other);
    if (other != eye) recording.other_rows["of the other eye"] += theirs.size();
  }
  return std::move(by_eye[eye]);
}

void add_selected_eye(ByEye by_eye, char wanted, Recording& recording) {
  std::ranges::move(select_eye(std::move(by_eye), wanted, recording),
                    std::back_inserter(recording.fixations));
}

char parse_eye(std::string_view name) {
  if (name.starts_with('L') || name.starts_with('l')) return 'L';
  return name.starts_with('R') || name.starts_with('r') ? 'R' : '?';
}

void assign_to_stimuli(RawFixation fixation, std::span<const StimulusOnset> onsets,
                       Recording& recording) {
  const double start = fixation.onset_ms.value_or(0);
  const double end = start + fixation.duration_ms.value_or(0);
  const std::size_t before = recording.fixations.size();
  for (const StimulusOnset& onset : onsets) {
    if (onset.is_blank) continue;
    const auto next = std::find_if(
        std::ranges::upper_bound(onsets, onset.time_ms + kFrameMs, {}, &StimulusOnset::time_ms),
        onsets.end(), [&](const StimulusOnset& later) {
          return later.is_blank || later.time_ms > onset.time_ms + kSimultaneousMs;
        });
    if (end <= onset.time_ms || (next != onsets.end() && start >= next->time_ms)) continue;
    fixation.stimulus = onset.stimulus;
    fixation.shown = onset.shown;
    fixation.placement = onset.placement;
    fixation.onset_ms = std::max(0.0, start - onset.time_ms);
    recording.fixations.push_back(fixation);
  }
  if (recording.fixations.size() > before) return;
  const auto first = std::ranges::find(onsets, false, &StimulusOnset::is_blank);
  if (first == onsets.end()) {
    fixation.drop_reason = kNoStimulus;
  } else {
    fixation.drop_reason =
        start < first->time_ms ? "before the picture appeared" : "after the picture was cleared";
  }
  recording.fixations.push_back(fixation);
}

std::vector<std::string_view> preamble(const TextFile& file, std::string_view key) {
  for (std::string_view line : split(std::string_view(file.content).substr(0, 4096), "\r\n")) {
    if (!line.starts_with(key)) continue;
    line.remove_prefix(key.size());
    std::vector<std::string_view> values = split(line, line.starts_with('\t') ? "\t" : ",;");
    for (std::string_view& value : values) value = trim(value);
    std::erase(values, "");
    return values;
  }
  return {};
}

std::string_view Export::column(const std::string& role, std::string_view otherwise) const {
  roles.insert(role);
  const auto found = options->columns.find(role);
  return found == options->columns.end() ? otherwise : found->second;
}

Column Export::find(Table& table, const std::string& role, Table::Names usual) const {
  const std::string_view named = column(role, "");
  return options->columns.contains(role) ? table.require({named}) : table.column(usual);
}

std::string stimulus_variable(const Variables& variables, const Export& source,
                              Recording& recording) {
  // A file's name is better evidence than a stem. A bare number is none, since any count or flag
  // may happen to be a picture's stem.
  std::map<int, std::vector<std::string>> by_evidence;
  std::vector<std::string> numeric;
  for (const auto& [name, values] : variables) {
    int evidence = 0;
    bool has_known_number = false;
    for (const std::string& value : std::set(values.begin(), values.end())) {
      const bool is_known = source.pictures->knows(value);
      if (parse_number(value) && source.pictures->given_as(value).empty()) {
        has_known_number |= is_known;
      } else {
        evidence = std::max(evidence, (is_known ? 2 : 0) + (has_picture_extension(value) ? 1 : 0));
      }
    }
    if (evidence > 0) by_evidence[evidence].push_back(name);
    if (has_known_number) numeric.push_back(name);
  }
  if (by_evidence.empty() && !numeric.empty() && source.pictures->only_picture().empty() &&
      source.pictures->given().empty()) {
    fail(ErrorCode::invalid_argument, source.file.path, ": only bare numbers, in ",
         comma_separated(numeric), ", could name the pictures. Say which column does with ",
         option("columns"), " image=NAME.");
  }
  if (by_evidence.empty()) return {};
  const std::vector<std::string>& best = by_evidence.rbegin()->second;
  const auto differs = [&](const std::string& name) {
    return variables.at(name) != variables.at(best.front());
  };
  if (std::ranges::any_of(best, differs)) {
    fail(ErrorCode::invalid_argument, source.file.path, ": any of ", comma_separated(best),
         " could name the picture. Choose one with ", option("columns"), " image=NAME.");
  }
  recording.notes.push_back(message("the picture's name was taken from ", best.front(), ". ",
                                    option("columns"), " image=NAME changes that."));
  return best.front();
}

namespace {

Recording read_any_format(const Export& source) {
  const auto& columns = source.options->columns;
  if (!columns.contains("x") && !columns.contains("y")) {
    for (const auto read : {read_eyelink_asc, read_eyelink_report, read_gazepoint, read_pupil,
                            read_smi, read_tobii}) {
      if (std::optional<Recording> recording = read(source)) return std::move(*recording);
    }
  }
  if (std::optional<Recording> recording = read_named_columns(source)) return std::move(*recording);
  fail(ErrorCode::unsupported_format, source.file.path,
       ": is no export that fovea knows, and has no ", "columns \"", source.column("x", "x"),
       "\" and \"", source.column("y", "y"), "\". Name a table's columns with ", option("columns"),
       " image=NAME ", option("columns"), " x=NAME ", option("columns"), " y=NAME.");
}

}  // namespace

Recording read_recording(const Export& source) {
  refuse_unread_text(source.file);
  Recording recording = read_any_format(source);
  for (const auto& [role, name] : source.options->columns) {
    if (source.roles.contains(role)) continue;
    fail(ErrorCode::invalid_argument, source.file.path, ": ", option("columns"), " ", role, '=',
         name, " cannot be obeyed in this format (", recording.format, "). Leave it out",
         recording.is_plain_table ? "."
                                  : ", or name x and y too, to read the file as a plain table.");
  }
  return recording;
}

Encoding export_encoding(const ImportOptions& options) {
  return {options.encoding.empty() ? "UTF-8" : options.encoding,
          message("Name its encoding, as in ", option("encoding"), " windows-1252.")};
}

}  // namespace fovea
