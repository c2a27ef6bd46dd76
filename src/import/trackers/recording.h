// An eye tracker's export, in its own coordinates.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "fovea/import.h"
#include "import/trackers/pictures.h"
#include "tables/table.h"

namespace fovea {

// Where a picture lay.
struct StimulusRect {
  Point anchor = {};                 // Its top left corner, or its centre.
  std::optional<Point> extent = {};  // Its width and height. Nothing for its own size.
  bool centred = false;
  bool is_assumed = false;  // The export does not say, so the options come first.
};

inline constexpr StimulusRect kPicturePixels = {};
// From the picture's corner, at whatever size it was shown.
inline constexpr StimulusRect kShownPixels = {.is_assumed = true};
inline constexpr StimulusRect kPictureFractions = {.extent = Point{1, 1}};

// One fixation on one stimulus.
struct RawFixation {
  std::string stimulus = {};  // Each of these three is empty if the export does not say.
  std::string observer = {};
  std::string trial = {};
  std::optional<Point> point = {};
  std::optional<double> onset_ms = {};
  std::optional<double> duration_ms = {};
  // With neither, the point is on the screen, and the options must say where the picture was.
  std::optional<StimulusRect> shown = {};
  std::optional<Placement> placement = {};
  std::optional<double> screen_width = {};  // The picture's, if `shown` is not in screen pixels.
  std::string_view drop_reason = {};        // Empty if it is kept.
  std::size_t line = 0;
  std::optional<double> index = {};  // Its rank in its trial, for an export that may give no onset.

  // What the fixations of a trial share.
  using TrialKey = std::tuple<std::string_view, std::string_view, std::string_view>;
  [[nodiscard]] TrialKey trial_key() const { return {observer, stimulus, trial}; }
};

// Numbers trials in the order in which they are met. The fixations outlive it.
class TrialNumbers {
 public:
  std::size_t of(const RawFixation& fixation) {
    // Most rows are of the same trial as the last.
    if (numbers_.empty() || last_->first != fixation.trial_key())
      last_ = numbers_.try_emplace(fixation.trial_key(), numbers_.size()).first;
    return last_->second;
  }

 private:
  std::map<RawFixation::TrialKey, std::size_t> numbers_;
  std::map<RawFixation::TrialKey, std::size_t>::const_iterator last_;
};

inline constexpr std::string_view kNoStimulus = "with no stimulus";
inline constexpr const char* kNotFixations = "not fixations";

struct Recording {
  std::string format;
  std::vector<RawFixation> fixations = {};
  std::optional<Size> screen = {};
  bool in_screen_fractions = false;
  bool onsets_on_a_clock = false;  // They then count from each trial's first fixation.
  bool is_plain_table = false;     // No vendor vouches for its coordinates or its names.
  // What stands for the observer where a fixation names none, if not the file's path.
  std::filesystem::path observer_path = {};
  std::filesystem::path picture = {};  // Where the format keeps its one picture.
  std::set<char> eyes = {};            // L and R, if the format tells them apart.
  Tally other_rows = {};
  std::vector<std::string> notes = {};

  // For formats with many rows to a fixation. The first with this `id`, which may be `fixation`.
  RawFixation& find_or_add(const std::string& id, const RawFixation& fixation);

  std::map<std::string, std::size_t> ids = {};
};

std::optional<Point> point_from(std::optional<double> x, std::optional<double> y);

using ByEye = std::map<char, std::vector<RawFixation>>;

// The wanted eye's, or else those of the one that was recorded. The rest are counted.
std::vector<RawFixation> select_eye(ByEye by_eye, char wanted, Recording& recording);
void add_selected_eye(ByEye by_eye, char wanted,
                      Recording& recording);  // The same, into its fixations.
char parse_eye(std::string_view name);  // L or R by its first letter, or else a question mark.

// A picture that came on the screen, or the clearing of it.
struct StimulusOnset {
  double time_ms;
  std::string stimulus;
  std::optional<StimulusRect> shown = {};
  std::optional<Placement> placement = {};
  bool is_blank = false;
};

inline constexpr double kSimultaneousMs = 50;  // Onsets this close count as one.
inline constexpr double kFrameMs = 15;         // A picture that is cleared so soon was never drawn.

// Adds a fixation, whose onset is on the clock of `onsets`, under each picture that was up during
// it. They are in order of time, and those that came on together count as side by side.
void assign_to_stimuli(RawFixation fixation, std::span<const StimulusOnset> onsets,
                       Recording& recording);

// What follows `key` at the start of a line above the table, as in "Subject:\tP01".
std::vector<std::string_view> preamble(const TextFile& file, std::string_view key);

struct Export {
  TextFile file;
  const PictureIndex* pictures;
  const ImportOptions* options;

  mutable std::set<std::string> roles = {};  // Those that its reader has asked for.

  // The column that the user named for `role`, or else `otherwise`.
  std::string_view column(const std::string& role, std::string_view otherwise) const;
  // The same in a table, which must have one that was named.
  Column find(Table& table, const std::string& role, Table::Names usual) const;
  [[nodiscard]] char eye() const { return options->eye == Eye::right ? 'R' : 'L'; }
};

// Of an experimenter's own variables, the one that names the pictures. Empty if none does.
using Variables = std::map<std::string, std::vector<std::string>>;
std::string stimulus_variable(const Variables& variables, const Export& source,
                              Recording& recording);

// Recognises the export by its content. Throws Error, with the code unsupported_format if it holds
// no fixations that could lie on a picture.
Recording read_recording(const Export& source);

// Each gives nothing for another format.
std::optional<Recording> read_eyelink_asc(const Export& source);
std::optional<Recording> read_eyelink_report(const Export& source);
std::optional<Recording> read_gazepoint(const Export& source);
std::optional<Recording> read_pupil(const Export& source);
std::optional<Recording> read_smi(const Export& source);
std::optional<Recording> read_tobii(const Export& source);
std::optional<Recording> read_named_columns(const Export& source);

Encoding export_encoding(const ImportOptions& options);

}  // namespace fovea
