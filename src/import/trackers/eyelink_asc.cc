// EyeLink's ASC, as edf2asc writes it: a line for each sample, event and message.

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/fail.h"
#include "core/text.h"
#include "import/trackers/recording.h"

namespace fovea {
namespace {

using Words = std::span<const std::string_view>;

// From the first word to the last, with the spaces between them.
std::string joined(Words words) {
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

struct Trial {
  bool opened = false;
  bool closed = false;
  std::optional<double> start_ms;  // Of its recording.
  ByEye by_eye;
  std::vector<Showing> showings;
  std::map<std::string, std::string> variables;
};

class Parser {
 public:
  Parser(const TextFile& file, Recording& recording)
      : file_(&file),
        recording_(&recording),
        by_messages_(file.content.find(" TRIALID") != std::string::npos ||
                     file.content.find("\tTRIALID") != std::string::npos) {
    for (const std::string_view line : split(file.content, "\r\n")) {
      if (line.empty()) continue;
      if (!line.starts_with("EFIX")) ++recording.other_rows[kNotFixations];
      if (line.front() < 'A') continue;  // A sample, or a line of the calibration.
      std::vector<std::string_view> words = split(line, " \t");
      std::erase(words, "");
      if (words.size() >= 2) read_line(words);
    }
  }

  std::vector<Trial>& trials() { return trials_; }

 private:
  void read_line(Words words) {
    const std::string_view kind = words[0];
    if (kind == "EFIX") read_fixation(words);
    if (kind == "MSG") read_message(words.subspan(1));
    if (kind == "END" && !by_messages_) trials_.back().closed = true;
    if (kind == "START") {
      if (!by_messages_) open_trial();
      if (!trials_.back().start_ms) trials_.back().start_ms = parse_number(words[1]);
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
      recording_->sightings.push_back(
          {.fault = words.size() < 8 ? "cut off" : "outside any trial"});
      return;
    }
    const auto number = [&](std::size_t i) {
      const std::optional<double> value = parse_number(words[i]);
      if (value || words[i] == ".") return value;
      fail(ErrorCode::corrupt, file_->path, ": \"", joined(words), "\" has \"", words[i],
           "\" for a number. Convert the EDF again.");
    };
    Sighting sighting{.trial = std::to_string(trials_.size()),
                      .point = point_from(number(5), number(6)),
                      .onset_ms = number(2),
                      .duration_ms = number(4)};
    if (sighting.point) sighting.point = on_screen(*sighting.point);
    trial.by_eye[words[1].front()].push_back(sighting);
  }

  void read_message(Words words) {
    double time = parse_number(words[0]).value_or(0);
    words = words.subspan(1);
    if (const auto early_by = words.size() > 1 ? parse_number(words[0]) : std::nullopt) {
      time -= *early_by;
      words = words.subspan(1);
    }
    if (words.size() > 1 && words[0] == "!V") words = words.subspan(1);
    if (words.empty()) return;
    const std::string_view kind = words[0];
    if (kind == "TRIALID") open_trial();
    if (kind == "TRIAL_RESULT" && by_messages_) trials_.back().closed = true;
    if (kind == "DISPLAY_COORDS" || (kind == "GAZE_COORDS" && !recording_->screen))
      read_screen(words);
    if (words.size() < 3) return;
    if (kind == "IMGLOAD") read_showing(time, words[1], words.subspan(2));
    if (kind == "TRIAL_VAR" || kind == "var") {
      const std::string name(words[1]);
      owner(trials_.back().variables.contains(name)).variables[name] = joined(words.subspan(2));
    }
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
  void read_showing(double time, std::string_view mode, Words words) {
    const std::vector<Point> pairs = take_pairs(words, mode == "FILL" ? 0 : 4);
    Showing showing{time, joined(words)};
    if (mode == "FILL") {
      showing.placement = Placement::stretch;
    } else if (pairs.empty() && mode == "CENTER") {
      showing.placement = Placement::centre;
    } else {
      showing.shown = {.anchor = pairs.empty() ? Point() : on_screen(pairs[0]),
                       .extent = pairs.size() == 2 ? std::optional(pairs[1]) : std::nullopt,
                       .centred = mode == "CENTER"};
    }
    owner(!trials_.back().showings.empty()).showings.push_back(showing);
  }

  [[nodiscard]] Point on_screen(Point p) const { return {p.x - origin_.x, p.y - origin_.y}; }

  // Between two trials, a message is about the last one, unless that has had its like.
  Trial& owner(bool had_its_like) {
    return trials_.back().closed && had_its_like ? trials_.emplace_back() : trials_.back();
  }

  void open_trial() {
    (trials_.back().opened ? trials_.emplace_back() : trials_.back()).opened = true;
  }

  const TextFile* file_;
  Recording* recording_;
  bool by_messages_;  // TRIALID and TRIAL_RESULT mark the trials, and not START and END.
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
         "\". Give --column image= one of: ", comma_separated(std::views::keys(variables)), ".");
  }
  return named;
}

void add_trial(Trial& trial, char wanted_eye, Recording& recording) {
  const std::vector<Sighting> fixations = one_eye(std::move(trial.by_eye), wanted_eye, recording);
  if (fixations.empty()) return;
  // A picture that was named before the recording, or only after its fixations, was up throughout.
  std::ranges::stable_sort(trial.showings, {}, &Showing::time_ms);
  const double start = trial.start_ms.value_or(fixations.front().onset_ms.value_or(0));
  const bool late =
      !trial.showings.empty() && trial.showings[0].time_ms > fixations.back().onset_ms;
  for (Showing& showing : trial.showings)
    showing.time_ms = late ? start : std::max(start, showing.time_ms);
  for (const Sighting& fixation : fixations)
    add_under_showings(fixation, trial.showings, recording);
}

}  // namespace

std::optional<Recording> read_eyelink_asc(const Export& source) {
  const std::string& content = source.file.content;
  if (!content.starts_with("** CONVERTED FROM") && content.find("\nEFIX") == std::string::npos) {
    return std::nullopt;
  }
  Recording recording{.format = "EyeLink ASC"};
  Parser parser(source.file, recording);
  std::vector<Trial>& trials = parser.trials();

  const bool loads =
      std::ranges::any_of(trials, [](const Trial& t) { return !t.showings.empty(); });
  if (!loads || source.options->columns.contains("image")) {
    const std::string variable = choose_variable(trials, source, recording);
    for (Trial& trial : trials) {
      trial.showings.clear();
      if (variable.empty() || trial.variables.contains(variable)) {
        trial.showings.push_back({0, trial.variables[variable]});
      }
    }
  }
  for (Trial& trial : trials) add_trial(trial, source.eye(), recording);
  return recording;
}

}  // namespace fovea
