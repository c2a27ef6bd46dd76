#include "import/trackers/placement.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/fail.h"
#include "core/text.h"
#include "fovea/image.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// Coordinates that nobody vouches for must at least look like pixels of their pictures.
void require_pixels(const ReadExport& source, std::size_t placed, std::size_t outside) {
  const auto in_unit_square =
      std::ranges::count_if(source.recording.sightings, [](const Sighting& s) {
        return s.point && std::min(s.point->x, s.point->y) >= 0 &&
               std::max(s.point->x, s.point->y) <= 1;
      });
  if (2 * in_unit_square > std::ssize(source.recording.sightings)) {
    fail(ErrorCode::corrupt, source.file,
         ": most coordinates lie in 0..1, as if normalised. If the ",
         "picture spans 0..1, give --shown-at 0,0,1,1.");
  }
  if (2 * outside > placed) {
    fail(ErrorCode::corrupt, source.file, ": ", outside, " of ", placed,
         " fixations are outside their ",
         "picture. Say where the picture was, with --screen WxH or --shown-at X,Y,W,H.");
  }
}

// Moves sightings onto their pictures, and into a study.
class Placer {
 public:
  Placer(const ImportOptions& options, Study& study) : options_(&options), study_(&study) {}

  void add(const ReadExport& source) {
    const Recording& recording = source.recording;
    std::map<std::tuple<std::string, std::string, std::string>, std::optional<double>> trial_starts;
    std::size_t placed = 0;
    std::size_t outside = 0;
    for (const Sighting& sighting : recording.sightings) {
      if (!sighting.fault.empty()) {
        ++study_->dropped[std::string(sighting.fault)];
        continue;
      }
      const auto [start, first] = trial_starts.try_emplace(
          {sighting.observer, sighting.stimulus, sighting.trial}, sighting.onset_ms);
      const fs::path& file = source.pictures.at(sighting.stimulus);
      if (file.empty() || !sighting.point) {
        ++study_->dropped[file.empty() ? "with no picture for their stimulus" : "with no position"];
        continue;
      }
      Study::Picture& picture = picture_of(file);
      Fixation fixation{.point = on_picture(*sighting.point, sighting, picture.size, source),
                        .observer = study_->observers.number_of(
                            sighting.observer.empty() ? source.observer : sighting.observer),
                        .trial = study_->trials.number_of(sighting.trial),
                        .duration_ms = sighting.duration_ms,
                        .first = first};
      if (const auto origin = recording.onsets_on_a_clock ? start->second : 0.0;
          origin && sighting.onset_ms) {
        fixation.onset_ms = *sighting.onset_ms - *origin;
      }
      ++placed;
      outside += picture.size.contains(fixation.point) ? 0 : 1;
      add_unless_seen(fixation, picture, source);
    }
    if (recording.is_plain_table && !options_->shown_at) require_pixels(source, placed, outside);
    if (2 * outside > placed) {
      study_->notes.push_back(message(source.file, ": most fixations are outside their picture. ",
                                      "Check the result with `fovea data maps`."));
    }
  }

  void finish() {
    if ((options_->shown_at || options_->placement) && !used_options_) {
      study_->notes.emplace_back(
          "the export says where each picture was, so the options for that were not used.");
    }
    if (scales_.empty()) return;
    std::ranges::sort(scales_);
    study_->picture_px_per_screen_px = scales_[scales_.size() / 2];
    if (options_->pixels_per_degree && scales_.back() > 1.1 * scales_.front()) {
      study_->notes.emplace_back(
          "pictures were shown at different scales. sigma_px is one degree at the median scale.");
    }
  }

 private:
  Study::Picture& picture_of(const fs::path& file) {
    auto found = pictures_.find(file);
    if (found == pictures_.end()) {  // It may still be known by another path.
      const std::size_t index =
          pictures_.emplace(fs::canonical(file), study_->pictures.size()).first->second;
      found = pictures_.emplace(file, index).first;
    }
    if (found->second < study_->pictures.size()) return study_->pictures[found->second];

    // Pictures from different folders may share a name, and a hidden one would not be read again.
    std::string name = file.filename();
    while (name.starts_with('.') || !names_.insert(lower_case(name)).second) {
      name.insert(0, fs::canonical(file).parent_path().filename().string() + '_');
      if (name.starts_with('.')) name.front() = '_';
    }
    return study_->pictures.emplace_back(file, name, Image::open(file).size());
  }

  // Gazepoint writes the same fixations into two files, and a folder may hold copies.
  void add_unless_seen(const Fixation& fixation, Study::Picture& picture,
                       const ReadExport& source) {
    const Key key{picture.name, fixation.observer, fixation.point.x, fixation.point.y,
                  fixation.duration_ms};
    if (seen_.try_emplace(key, &source).first->second == &source) {
      picture.fixations.push_back(fixation);
    } else {
      ++study_->dropped["already read from another file"];
    }
  }

  Size screen_of(const ReadExport& source) {
    const std::optional<Size> given = options_->screen;
    if (const std::optional<Size> own = source.recording.screen) {
      if (given && given != own)
        study_->note(message("the export's screen of ", *own, " was used, not --screen."));
      return *own;
    }
    if (given) return *given;
    fail(ErrorCode::invalid_argument, source.file,
         ": its positions are on a screen whose size it does not give. Give that with --screen "
         "WxH.");
  }

  Shown shown_on_screen(const Sighting& sighting, Size picture, const ReadExport& source) {
    used_options_ |= !sighting.placement;
    if (const auto& at = options_->shown_at; at && !sighting.placement) {
      return {{at->left, at->top}, Point{at->width, at->height}};
    }
    const Size screen = screen_of(source);
    if (!sighting.placement && !options_->placement && screen != picture) {
      study_->note(
          "by default, pictures are taken as fitted to the screen and centred. "
          "--placement or --shown-at changes that.");
    }
    const Point whole{static_cast<double>(screen.width), static_cast<double>(screen.height)};
    const Placement placement =
        sighting.placement.value_or(options_->placement.value_or(Placement::fit));
    if (placement == Placement::stretch) return {{}, whole};
    const double scale = placement == Placement::fit
                             ? std::min(whole.x / picture.width, whole.y / picture.height)
                             : 1;
    return {{whole.x / 2, whole.y / 2}, Point{scale * picture.width, scale * picture.height}, true};
  }

  Point on_picture(Point point, const Sighting& sighting, Size size, const ReadExport& source) {
    if (source.recording.in_screen_fractions) {
      const Size screen = screen_of(source);
      point = {point.x * screen.width, point.y * screen.height};
    }
    const Shown shown = sighting.shown ? *sighting.shown : shown_on_screen(sighting, size, source);
    const Point extent = shown.extent.value_or(
        Point{static_cast<double>(size.width), static_cast<double>(size.height)});
    // Fractions of the picture say nothing of the screen.
    const double across = sighting.screen_width.value_or(std::abs(extent.x));
    if (across > 2) scales_.push_back(size.width / across);
    const double half = shown.centred ? 0.5 : 0;
    // Adding 0 turns -0 into 0.
    return {(point.x - shown.anchor.x + half * extent.x) * (size.width / extent.x) + 0.0,
            (point.y - shown.anchor.y + half * extent.y) * (size.height / extent.y) + 0.0};
  }

  using Key = std::tuple<std::string, int, double, double, std::optional<float>>;

  const ImportOptions* options_;
  Study* study_;
  std::map<fs::path, std::size_t> pictures_;
  std::set<std::string> names_;
  std::map<Key, const ReadExport*> seen_;
  std::vector<double> scales_;
  bool used_options_ = false;
};

}  // namespace

void place_on_pictures(const std::vector<ReadExport>& exports, const ImportOptions& options,
                       Study& study) {
  Placer placer(options, study);
  for (const ReadExport& source : exports) placer.add(source);
  placer.finish();
}

}  // namespace fovea
