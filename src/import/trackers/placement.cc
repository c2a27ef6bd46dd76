#include "import/trackers/placement.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

#include "base/fail.h"
#include "base/text.h"
#include "fovea/image.h"
#include "import/trackers/table_checks.h"
#include "import/trackers/trials.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// Moves fixations onto their pictures, and into a study.
class Placer {
 public:
  Placer(const ImportOptions& options, bool has_several_files, Study& study)
      : options_(&options), has_several_files_(has_several_files), study_(&study) {}

  void add(const ReadExport& source) {
    std::vector<Trial> trials = place(source);
    check(trials, source);
    for (Trial& trial : trials) keep(trial, source);
  }

  void finish() {
    if (options_->shown_at || options_->placement) {
      if (by_options_ == 0 && by_exports_ > 0) {
        fail(ErrorCode::invalid_argument, "the export says where each picture was. Leave out ",
             options_->shown_at ? message(option("shown_at"), ".")
                                : message(option("placement"), "."));
      }
      if (by_exports_ > 0) study_->note("where an export says where a picture was, that was used.");
    }
    if (options_->screen && !used_screen_) study_->note("the screen's size was not needed.");
    if (scales_.empty()) return;
    const auto middle = scales_.begin() + std::ssize(scales_) / 2;
    std::ranges::nth_element(scales_, middle);
    study_->picture_px_per_screen_px = *middle;
    if (options_->pixels_per_degree &&
        std::ranges::max(scales_) > 1.1 * std::ranges::min(scales_)) {
      study_->notes.emplace_back(
          "pictures were shown at different scales. sigma_px is one degree at the median scale.");
    }
  }

 private:
  // One observer's fixations on one presentation of a picture.
  struct Trial {
    std::size_t picture;
    int observer;
    std::string name;
    std::optional<double> origin_ms;  // Of its onsets.
    std::vector<Fixation> fixations = {};
  };

  std::vector<Trial> place(const ReadExport& source) {
    const Recording& recording = source.recording;
    std::vector<Trial> trials;
    TrialNumbers numbers;
    for (const RawFixation& raw : recording.fixations) {
      if (!raw.drop_reason.empty() || source.pictures.at(raw.stimulus).empty()) {
        ++study_->dropped[raw.drop_reason.empty() ? "with no picture for their stimulus"
                                                  : std::string(raw.drop_reason)];
        continue;
      }
      const std::size_t number = numbers.of(raw);
      const bool first = number == trials.size();
      if (first) {
        trials.push_back(
            {intern_picture(source.pictures.at(raw.stimulus)),
             study_->observers.intern(raw.observer.empty() ? source.observer : raw.observer),
             raw.trial, recording.onsets_on_a_clock ? raw.onset_ms : 0.0});
      }
      Trial& trial = trials[number];
      if (!raw.point) {
        ++study_->dropped["with no position"];
        continue;
      }
      Fixation& fixation = trial.fixations.emplace_back(
          on_picture(*raw.point, raw, study_->pictures[trial.picture].size, source),
          trial.observer);
      fixation.duration_ms = raw.duration_ms;
      fixation.starts_trial = first;
      if (trial.origin_ms && raw.onset_ms) fixation.onset_ms = *raw.onset_ms - *trial.origin_ms;
    }
    return trials;
  }

  void check(const std::vector<Trial>& trials, const ReadExport& source) {
    std::size_t placed = 0;
    std::size_t outside = 0;
    int smallest_side = std::numeric_limits<int>::max();
    for (const Trial& trial : trials) {
      const Size size = study_->pictures[trial.picture].size;
      smallest_side = std::min({smallest_side, size.width, size.height});
      placed += trial.fixations.size();
      outside += std::ranges::count_if(trial.fixations,
                                       [&](const Fixation& f) { return !size.contains(f.point); });
    }
    if (source.recording.is_plain_table && !options_->shown_at) {
      require_pixels(source.recording, source.file, smallest_side, options_->excluded_observers);
      if (2 * outside > placed) {
        fail(ErrorCode::corrupt, source.file, ": ", outside, " of ", placed,
             " fixations are outside their ", "picture. Say where the picture was, with ",
             option("screen"), " WxH or ", option("shown_at"), " X,Y,W,H.");
      }
    }
    if (2 * outside > placed) {
      study_->notes.push_back(message(source.file, ": most fixations are outside their picture. ",
                                      "Check the result with `fovea data maps`."));
    }
  }

  std::size_t intern_picture(const fs::path& file) {
    auto found = pictures_.find(file);
    if (found == pictures_.end()) {  // It may still be known by another path.
      const std::size_t index =
          pictures_.emplace(fs::canonical(file), study_->pictures.size()).first->second;
      found = pictures_.emplace(file, index).first;
    }
    if (found->second < study_->pictures.size()) return found->second;

    // Pictures from different folders may share a name, and a hidden one would not be read again.
    std::string name = file.filename();
    while (name.starts_with('.') || !names_.insert(lower_case(name)).second) {
      name.insert(0, fs::canonical(file).parent_path().filename().string() + '_');
      if (name.starts_with('.')) name.front() = '_';
    }
    study_->pictures.emplace_back(file, name, Image::open(file).size());
    return found->second;
  }

  // Gazepoint writes the same trial into two files, and a folder may hold copies. Any other trial
  // with the name of an earlier file's is of another session.
  void keep(Trial& trial, const ReadExport& source) {
    const auto is_copy = [&](const Fixation& f) {
      const Key key{trial.picture, trial.observer, f.point.x, f.point.y, f.onset_ms, f.duration_ms};
      return seen_.try_emplace(key, &source).first->second != &source;
    };
    int& sessions = sessions_[{trial.picture, trial.observer, trial.name}];
    if (has_several_files_ &&
        2 * std::ranges::count_if(trial.fixations, is_copy) > std::ssize(trial.fixations)) {
      study_->dropped["already read from another file"] += std::erase_if(trial.fixations, is_copy);
    } else if (++sessions > 1) {
      trial.name = repeated_trial_name(trial.name, sessions);
    }
    if (trial.fixations.empty()) return;
    const int number = study_->trials.intern(trial.name);
    for (Fixation& fixation : trial.fixations) {
      fixation.trial = number;
      study_->pictures[trial.picture].fixations.push_back(fixation);
    }
  }

  Size find_screen(const ReadExport& source) {
    const std::optional<Size> given = options_->screen;
    const std::optional<Size> own = source.recording.screen;
    used_screen_ = true;
    if (own && given && given != own) {
      fail(ErrorCode::invalid_argument, source.file, ": says that the screen was ", *own,
           ", and not ", *given, ". Leave out ", option("screen"),
           ", or say where the picture was with ", option("shown_at"), " X,Y,W,H.");
    }
    if (own) return *own;
    if (given) return *given;
    fail(ErrorCode::invalid_argument, source.file,
         ": its positions are on a screen whose size it does not give. Give that with ",
         option("screen"), " WxH.");
  }

  StimulusRect shown_on_screen(std::optional<Placement> placement, Size picture,
                               const ReadExport& source) {
    const Size screen = find_screen(source);
    if (!placement && screen != picture) {
      fail(ErrorCode::invalid_argument, source.file, ": does not say how a picture of ", picture,
           " was shown on the screen of ", screen, ". Give ", option("placement"),
           " fit (as large as fits), centre ", "(at its own size) or stretch, or else ",
           option("shown_at"), " X,Y,W,H.");
    }
    const Point whole{static_cast<double>(screen.width), static_cast<double>(screen.height)};
    if (placement == Placement::stretch) return {{}, whole};
    const double scale = placement == Placement::fit
                             ? std::min(whole.x / picture.width, whole.y / picture.height)
                             : 1;
    return {{whole.x / 2, whole.y / 2}, Point{scale * picture.width, scale * picture.height}, true};
  }

  StimulusRect where_shown(const RawFixation& raw, Size picture, const ReadExport& source) {
    if (raw.placement || (raw.shown && !raw.shown->is_assumed)) {
      ++by_exports_;
      return raw.shown ? *raw.shown : shown_on_screen(raw.placement, picture, source);
    }
    ++by_options_;
    if (const auto& at = options_->shown_at)
      return {{at->left, at->top}, Point{at->width, at->height}};
    if (!raw.shown) return shown_on_screen(options_->placement, picture, source);
    // Its positions count from the picture's corner, so only the size is wanted.
    if (options_->screen || options_->placement)
      return {.extent = shown_on_screen(options_->placement, picture, source).extent};
    study_->note(message(
        "the export does not say how large the pictures were shown, so their own size was taken. ",
        option("shown_at"), " 0,0,W,H changes that."));
    return *raw.shown;
  }

  Point on_picture(Point point, const RawFixation& raw, Size size, const ReadExport& source) {
    if (source.recording.in_screen_fractions) {
      const Size screen = find_screen(source);
      point = {point.x * screen.width, point.y * screen.height};
    }
    const StimulusRect shown = where_shown(raw, size, source);
    const Point extent = shown.extent.value_or(
        Point{static_cast<double>(size.width), static_cast<double>(size.height)});
    // Fractions of the picture say nothing of the screen.
    const double across = raw.screen_width.value_or(std::abs(extent.x));
    if (across > 2) scales_.push_back(size.width / across);
    const double half = shown.centred ? 0.5 : 0;
    // Adding 0 turns -0 into 0.
    return {(point.x - shown.anchor.x + half * extent.x) * (size.width / extent.x) + 0.0,
            (point.y - shown.anchor.y + half * extent.y) * (size.height / extent.y) + 0.0};
  }

  using Key =
      std::tuple<std::size_t, int, double, double, std::optional<float>, std::optional<float>>;

  const ImportOptions* options_;
  bool has_several_files_;
  Study* study_;
  std::map<fs::path, std::size_t> pictures_;
  std::set<std::string> names_;
  std::map<Key, const ReadExport*> seen_;
  std::vector<double> scales_;
  // By picture, observer and trial.
  std::map<std::tuple<std::size_t, int, std::string>, int> sessions_;
  std::size_t by_options_ = 0;  // The fixations that were placed by each.
  std::size_t by_exports_ = 0;
  bool used_screen_ = false;
};

}  // namespace

void place_on_pictures(const std::vector<ReadExport>& exports, const ImportOptions& options,
                       Study& study) {
  Placer placer(options, exports.size() > 1, study);
  for (const ReadExport& source : exports) placer.add(source);
  placer.finish();
}

}  // namespace fovea
