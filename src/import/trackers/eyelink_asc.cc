// EyeLink's ASC, as edf2asc writes it: a line for each sample, event and message.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>
#include <regex>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "codecs/format.h"
#include "import/trackers/recording.h"

namespace fovea {
namespace {

using Words = std::span<const std::string_view>;

// From the first word to the last, with the spaces between them.
std::string join_words(Words words) {
  return words.empty() ? std::string() : std::string(words.front().begin(), words.back().end());
}

// Takes up to `most` numbers off the end of `words`, in pairs, and leaves at least one word.
std::vector<Point> take_pairs(Words& words, std::size_t most) {
  std::vector<Point> pairs;
  while (2 * pairs.size() < most && words.size() > 2) {
    const auto pair = point_from(parse_number(words[words.size() - 2]), parse_number(words.back()));
    if (!pair) break;
    pairs.insert(pairs.begin(), *pair);
    words = words.first(words.size() - 2);
  }
  return pairs;
}

// A message, less its time and any "!V".
struct AscMessage {
  double time_ms;
  Words words;

  explicit AscMessage(Words line)
      : time_ms(parse_number(line[1]).value_or(0)), words(line.subspan(2)) {
    if (const auto early_by = words.size() > 1 ? parse_number(words[0]) : std::nullopt) {
      time_ms -= *early_by;
      words = words.subspan(1);
    }
    if (words.size() > 1 && words[0] == "!V") words = words.subspan(1);
  }

  [[nodiscard]] bool is_variable() const {
    return !words.empty() && (words[0] == "TRIAL_VAR" || words[0] == "var");
  }
  // Some programs put a word of their own first.
  [[nodiscard]] bool says(std::string_view word) const {
    return !is_variable() && std::ranges::contains(words, word);
  }
};

// The messages that open and close a trial. Without them, it lasts from START to END.
struct Markers {
  std::string_view open;
  std::string_view close;
};
constexpr auto kMarkers =
    std::to_array<Markers>({{"TRIALID", "TRIAL_RESULT"}, {"start_trial", "stop_trial"}});

struct Trial {
  bool opened = false;
  bool closed = false;
  std::optional<double> marked_ms;  // When it was opened.
  std::optional<double> start_ms;   // Of its recording.
  std::optional<double> onset_ms;   // Of its picture, by a message that does not name it.
  ByEye by_eye;
  std::vector<StimulusOnset> onsets;
  std::map<std::string, std::string> variables;
  std::set<std::string> changed_variables;
  std::map<std::string, std::vector<StimulusOnset>>
      mentions;  // Of pictures, by their messages' first word.
};

bool has_picture(const Trial& trial) {
  return !std::ranges::all_of(trial.onsets, &StimulusOnset::is_blank);
}

class Parser {
 public:
  Parser(const Export& source, Recording& recording)
      : file_(&source.file), pictures_(source.pictures), recording_(&recording) {
    std::vector<std::vector<std::string_view>> lines;
    std::size_t others = 0;
    for (const std::string_view line : split(file_->content, "\r\n")) {
      if (line.empty()) continue;
      if (!line.starts_with("EFIX")) ++others;
      if (line.front() < 'A') continue;  // A sample, or a line of the calibration.
      std::vector<std::string_view> words = split(line, " \t");
      std::erase(words, "");
      if (words.size() >= 2) lines.push_back(std::move(words));
    }
    if (others > 0) recording.other_rows[kNotFixations] += others;
    for (const Markers& markers : kMarkers) {
      const auto opens = [&](Words line) {
        return line[0] == "MSG" && AscMessage(line).says(markers.open);
      };
      if (!markers_ && std::ranges::any_of(lines, opens)) markers_ = markers;
    }
    for (const Words line : lines) read_line(line);
  }

  std::vector<Trial>& trials() { return trials_; }

 private:
  void read_line(Words words) {
    const std::string_view kind = words[0];
    if (kind == "EFIX") read_fixation(words);
    if (kind == "MSG") read_message(AscMessage(words));
    if (kind == "END" && !markers_) trials_.back().closed = true;
    if (kind == "START") {
      if (!markers_) open_trial();
      if (!trials_.back().start_ms && !trials_.back().closed)
        trials_.back().start_ms = parse_number(words[1]);
    }
    if (kind == "EVENTS" && words[1] == "HREF") {
      fail(ErrorCode::unsupported_format, file_->path,
           ": its events are relative to the head (HREF). Convert it with `edf2asc -eg`.");
    }
  }

  // EFIX eye start end duration x y pupil
  void read_fixation(Words words) {
    Trial& trial = trials_.back();
    if (words.size() < 8 || !trial.opened || trial.closed) {
      recording_->fixations.push_back(
          {.drop_reason = words.size() < 8 ? "cut off" : "outside any trial"});
      return;
    }
    const auto number = [&](std::size_t i) {
      const std::optional<double> value = parse_number(words[i]);
      if (value || words[i] == ".") return value;
      fail(ErrorCode::corrupt, file_->path, ": \"", join_words(words), "\" has \"", words[i],
           "\" for a number. Convert the EDF again.");
    };
    RawFixation fixation{.trial = std::to_string(trials_.size()),
                         .point = point_from(number(5), number(6)),
                         .onset_ms = number(2),
                         .duration_ms = number(4)};
    if (fixation.point) fixation.point = on_screen(*fixation.point);
    trial.by_eye[words[1].front()].push_back(fixation);
  }

  void read_message(const AscMessage& message) {
    const auto [time, words] = message;
    if (words.empty()) return;
    const std::string_view kind = words[0];
    if (markers_ && message.says(markers_->open)) open_trial().marked_ms = time;
    if (markers_ && message.says(markers_->close)) trials_.back().closed = true;
    if (kind == "DISPLAY_COORDS" || (kind == "GAZE_COORDS" && !recording_->screen)) {
      read_screen(words);
    } else if (kind == "CLEAR") {
      trials_.back().onsets.push_back({.time_ms = time, .stimulus = {}, .is_blank = true});
    } else if (kind == "IMGLOAD") {
      if (words.size() >= 3) read_image_load(time, words[1], words.subspan(2));
    } else if (message.is_variable()) {
      if (words.size() >= 3) read_variable(std::string(words[1]), join_words(words.subspan(2)));
    } else {
      read_display_event(time, lower_case(std::string(kind)));
      read_mention(time, words);
    }
  }

  // The usual names of the events that experiments log as a picture comes and goes.
  void read_display_event(double time, const std::string& kind) {
    static const std::regex event("(image|picture|scene|stim|stimulus)_?(on|off)(set)?");
    std::smatch match;
    if (!std::regex_match(kind, match, event)) return;
    Trial& trial = trials_.back();
    if (match[2] == "on") {
      trial.onset_ms = trial.onset_ms.value_or(time);
    } else if (trial.onsets.empty() || time > trial.onsets.back().time_ms + kFrameMs) {
      trial.onsets.push_back({.time_ms = time, .stimulus = {}, .is_blank = true});
    }
  }

  void read_variable(const std::string& name, const std::string& value) {
    Trial& trial = trial_for_message(trials_.back().variables.contains(name));
    const auto [entry, is_new] = trial.variables.emplace(name, value);
    if (std::exchange(entry->second, value) != value) trial.changed_variables.insert(name);
  }

  // Such as "image_onset harbour.png". The name may hold spaces.
  void read_mention(double time, Words words) {
    std::string name = join_words(words.subspan(1));
    if (parse_number(name) || !pictures_->knows(name)) {
      const auto file =
          std::ranges::find_if(words, [](auto word) { return has_picture_extension(word); });
      if (file == words.end()) return;
      name = *file;
    }
    const std::string kind(words[0] == name ? "MSG" : words[0]);
    trial_for_message(trials_.back().mentions.contains(kind))
        .mentions[kind]
        .push_back({time, name});
  }

  // The corners are inclusive, but some programs write the size. No screen has an odd side.
  void read_screen(Words words) {
    const std::vector<Point> corners = take_pairs(words, 4);
    if (corners.size() != 2) return;
    const auto side = [](double span) {
      return 2 * static_cast<int>(std::ceil(std::clamp(span, 1.0, 1e6) / 2));
    };
    recording_->screen = {side(corners[1].x - corners[0].x), side(corners[1].y - corners[0].y)};
    origin_ = corners[0];
  }

  // IMGLOAD FILL path, or CENTER or TOP_LEFT path [x y [width height]]
  void read_image_load(double time, std::string_view mode, Words words) {
    const std::vector<Point> pairs = take_pairs(words, mode == "FILL" ? 0 : 4);
    StimulusOnset onset{time, join_words(words)};
    if (mode == "FILL") {
      onset.placement = Placement::stretch;
    } else if (pairs.empty() && mode == "CENTER") {
      onset.placement = Placement::centre;
    } else {
      onset.shown = {.anchor = pairs.empty() ? Point() : on_screen(pairs[0]),
                     .extent = pairs.size() == 2 ? std::optional(pairs[1]) : std::nullopt,
                     .centred = mode == "CENTER"};
    }
    trial_for_message(has_picture(trials_.back())).onsets.push_back(onset);
  }

  [[nodiscard]] Point on_screen(Point p) const { return {p.x - origin_.x, p.y - origin_.y}; }

  // Between two trials, a message is about the last one, unless that has one of its kind.
  Trial& trial_for_message(bool is_repeated) {
    return trials_.back().closed && is_repeated ? trials_.emplace_back() : trials_.back();
  }

  Trial& open_trial() {
    Trial& trial = trials_.back().opened ? trials_.emplace_back() : trials_.back();
    trial.opened = true;
    return trial;
  }

  const TextFile* file_;
  const PictureIndex* pictures_;
  Recording* recording_;
  std::optional<Markers> markers_;
  Point origin_;
  std::vector<Trial> trials_ = std::vector<Trial>(1);
};

std::string choose_variable(std::vector<Trial>& trials, const Export& source,
                            Recording& recording) {
  Variables variables;
  for (const Trial& trial : trials) {
    for (const auto& [name, value] : trial.variables) variables[name].push_back(value);
  }
  std::string named(source.column("image", ""));
  if (named.empty()) return stimulus_variable(variables, source, recording);
  if (!variables.contains(named)) {
    fail(ErrorCode::invalid_argument, source.file.path, ": has no trial variable \"", named,
         "\". Give ", option("columns"),
         " image= one of: ", comma_separated(std::views::keys(variables)), ".");
  }
  return named;
}

// Puts `pictures` in place of the trial's, and keeps the clearings that can have ended one. A
// picture at time 0 has no known onset, so only the last clearing after some gaze is its end.
void replace_pictures(Trial& trial, const std::vector<StimulusOnset>& pictures) {
  std::vector<StimulusOnset>& onsets = trial.onsets;
  std::erase_if(onsets, [](const StimulusOnset& onset) { return !onset.is_blank; });
  if (pictures.size() == 1 && pictures.front().time_ms == 0 && !trial.by_eye.empty()) {
    const double first_gaze = trial.by_eye.begin()->second.front().onset_ms.value_or(0);
    std::erase_if(onsets, [&](const StimulusOnset& blank) { return blank.time_ms <= first_gaze; });
    if (!onsets.empty()) onsets = {onsets.back()};
  }
  for (const StimulusOnset& picture : pictures) {
    std::erase_if(onsets, [&](const StimulusOnset& blank) {
      return std::abs(blank.time_ms - picture.time_ms) <= kFrameMs;
    });
  }
  onsets.insert(onsets.end(), pictures.begin(), pictures.end());
}

void set_onsets_from_variable(std::vector<Trial>& trials, const std::string& variable,
                              const Export& source) {
  for (Trial& trial : trials) {
    if (trial.changed_variables.contains(variable) && !trial.by_eye.empty()) {
      fail(ErrorCode::corrupt, source.file.path, ": ", variable,
           " changes within a trial, so it cannot say when each picture was up. "
           "Mark each trial with a TRIALID message.");
    }
    std::vector<StimulusOnset> pictures;
    if (variable.empty() || trial.variables.contains(variable))
      pictures.push_back({trial.onset_ms.value_or(0), trial.variables[variable]});
    replace_pictures(trial, pictures);
  }
}

// False if no message names a picture. Only one that speaks of an onset, or is one of several,
// gives the time too.
bool set_onsets_from_mentions(std::vector<Trial>& trials, const Export& source,
                              Recording& recording) {
  Variables kinds;
  for (const Trial& trial : trials) {
    for (const auto& [kind, onsets] : trial.mentions) {
      for (const StimulusOnset& onset : onsets) kinds[kind].push_back(onset.stimulus);
    }
  }
  const auto is_onset = [](const auto& kind) {
    return lower_case(kind.first).find("onset") != std::string::npos;
  };
  const bool has_onsets = std::ranges::any_of(kinds, is_onset);
  if (has_onsets) std::erase_if(kinds, std::not_fn(is_onset));
  const std::string named(source.column("image", ""));
  const std::string kind = named.empty() ? stimulus_variable(kinds, source, recording) : named;
  if (std::ranges::none_of(trials,
                           [&](const Trial& trial) { return trial.mentions.contains(kind); }))
    return false;
  for (Trial& trial : trials) {
    std::vector<StimulusOnset>& pictures = trial.mentions[kind];
    if (!has_onsets && pictures.size() == 1) pictures.front().time_ms = trial.onset_ms.value_or(0);
    replace_pictures(trial, pictures);
  }
  return true;
}

// Moves each onset to when its picture came on, for programs that name it only afterwards.
void backdate(std::vector<StimulusOnset>& onsets, double start,
              const std::vector<RawFixation>& fixations) {
  std::ranges::stable_sort(onsets, {}, &StimulusOnset::time_ms);
  const auto first = std::ranges::find(onsets, false, &StimulusOnset::is_blank);
  if (first != onsets.end() && first->time_ms > fixations.back().onset_ms) {
    std::erase_if(onsets, [&](const StimulusOnset& s) {
      return s.is_blank && s.time_ms <= fixations.front().onset_ms;
    });
    for (StimulusOnset& onset : onsets) onset.time_ms = onset.is_blank ? onset.time_ms : start;
  }
  // One that is cleared at once labels what was up since the change before it.
  double last_change = start;
  for (auto own = onsets.begin(); own != onsets.end();) {
    const double time = own->time_ms;
    const auto end = std::find_if(
        own, onsets.end(), [&](const StimulusOnset& s) { return s.time_ms > time + kFrameMs; });
    const bool is_cleared = std::prev(end)->is_blank;
    for (; own != end; ++own)
      own->time_ms = std::max(start, is_cleared && !own->is_blank ? last_change : own->time_ms);
    last_change = time;
  }
  std::ranges::stable_sort(onsets, {}, &StimulusOnset::time_ms);
}

void add_trial(Trial& trial, char wanted_eye, Recording& recording) {
  const std::vector<RawFixation> fixations =
      select_eye(std::move(trial.by_eye), wanted_eye, recording);
  if (fixations.empty()) return;
  backdate(trial.onsets, std::max(trial.start_ms, trial.marked_ms).value_or(0), fixations);
  for (const RawFixation& fixation : fixations)
    assign_to_stimuli(fixation, trial.onsets, recording);
}

}  // namespace

std::optional<Recording> read_eyelink_asc(const Export& source) {
  const std::string& content = source.file.content;
  if (!content.starts_with("** CONVERTED FROM") && !content.contains("\nEFIX")) {
    return std::nullopt;
  }
  Recording recording{.format = "EyeLink ASC"};
  Parser parser(source, recording);
  std::vector<Trial>& trials = parser.trials();

  if (source.options->columns.contains("image")) {
    if (!set_onsets_from_mentions(trials, source, recording))
      set_onsets_from_variable(trials, choose_variable(trials, source, recording), source);
  } else if (std::ranges::none_of(trials, has_picture)) {
    const std::string variable = choose_variable(trials, source, recording);
    if (!variable.empty() || !set_onsets_from_mentions(trials, source, recording))
      set_onsets_from_variable(trials, variable, source);
  }
  for (Trial& trial : trials) add_trial(trial, source.eye(), recording);
  return recording;
}

}  // namespace fovea
