// MIT1003 as MIT publishes it: pictures of the fixated points, or the tracker's raw samples.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "base/fail.h"
#include "fovea/image.h"
#include "import/public/mat_file.h"
#include "import/public/sets.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr double kSampleMs = 1000.0 / 240;

struct Span {
  std::size_t start;
  std::size_t end;  // Past the last sample.
};

// Of the distance between samples, averaged over four, in the authors' units.
std::vector<double> accelerations(std::span<const Point> samples) {
  std::vector<double> speeds(samples.size());
  for (std::size_t k = 1; k < samples.size(); ++k) {
    const double step =
        std::hypot(samples[k].x - samples[k - 1].x, samples[k].y - samples[k - 1].y);
    for (std::size_t later = k; later < std::min(k + 4, speeds.size()); ++later)
      speeds[later] += step / 4;
  }
  std::vector<double> changes(samples.size());
  for (std::size_t k = 0; k + 5 < speeds.size(); ++k) changes[k] = 60 * (speeds[k + 5] - speeds[k]);
  return changes;
}

// A saccade starts with three samples of speeding up, and ends with the slowing down that follows.
std::vector<Span> detect_saccades(std::span<const Point> samples) {
  constexpr double kThreshold = 204;
  constexpr std::size_t kLongestWait = 25;
  constexpr std::size_t kShortestGap = 12;
  const std::vector<double> a = accelerations(samples);
  const auto past = [&](std::size_t k, const auto& holds) {
    while (k < a.size() && holds(a[k])) ++k;
    return k;
  };
  std::vector<Span> saccades;
  for (std::size_t start = 0; start < a.size();) {
    const std::size_t peak = past(start, [](double v) { return v > kThreshold; });
    if (peak - start < 3) {
      start = peak + 1;
      continue;
    }
    const std::size_t slowing = past(peak, [](double v) { return v >= -kThreshold; });
    const std::size_t stop = past(slowing, [](double v) { return v < -kThreshold; });
    const std::size_t end = stop > slowing && slowing - peak <= kLongestWait ? stop : peak;
    if (saccades.empty() || start - saccades.back().end > kShortestGap)
      saccades.push_back({start, end});
    saccades.back().end = end;
    start = end;
  }
  return saccades;
}

// Of the samples that are not blinks.
std::optional<Point> median_position(std::span<const Point> samples) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Point p : samples) {
    if (p.x < 0 || p.y < 0) continue;
    xs.push_back(p.x);
    ys.push_back(p.y);
  }
  if (xs.empty()) return std::nullopt;
  const auto median = [](std::vector<double>& values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  };
  return from_matlab(median(xs), median(ys));
}

void add_trial(const fs::path& file, Study::Picture& picture, Study& study) {
  const Field data = MatValue::read(file).field("DATA").field("eyeData").matrix(2);
  std::vector<Point> samples;
  for (int row = 0; row < data.size.height; ++row) {
    const Point sample{data.at(0, row), data.at(1, row)};
    samples.push_back(std::isfinite(sample.x + sample.y) ? sample : Point{-1, -1});
  }
  std::vector<Span> saccades = detect_saccades(samples);
  saccades.push_back({samples.size(), samples.size()});

  const int observer = study.observers.intern(fs::absolute(file).parent_path().filename().string());
  bool first = true;
  for (std::size_t start = 0; const Span saccade : saccades) {
    const std::size_t length = saccade.start - start;
    if (const auto point = median_position(std::span(samples).subspan(start, length))) {
      if (std::exchange(first, false)) {
        ++study.dropped["first of their trial"];  // The task holds it on the centre.
      } else {
        picture.fixations.push_back({.point = *point,
                                     .observer = observer,
                                     .onset_ms = kSampleMs * static_cast<double>(start),
                                     .duration_ms = kSampleMs * static_cast<double>(length)});
      }
    }
    start = saccade.end;
  }
}

}  // namespace

std::vector<Study> read_mit1003(const Sources& files, const Sources& pictures) {
  const std::vector<fs::path> marks = glob_files(files, "*_fixPts.*");
  const PicturesByStem by_stem(pictures, {"ALLSTIMULI/*", "*"});
  std::map<std::string, std::vector<fs::path>> trials;
  for (const fs::path& file : glob_files(files, "DATA/*/*.mat")) {
    // Most pictures' names begin with i, so such a file is a trial even if its picture is missing.
    const std::string stem = file.stem();
    if (stem.starts_with('i') || by_stem.contains(stem)) trials[stem].push_back(file);
  }
  if (marks.empty() && trials.empty()) return {};

  Study study{.format = "MIT1003 (fixPts)", .name = "mit1003", .sigma_px = 24};
  for (const fs::path& file : marks) {
    const std::string stem = file.stem();
    Study::Picture& picture =
        study.pictures.emplace_back(by_stem.picture(stem.substr(0, stem.rfind('_'))));
    // JPEG rings round each white point, so "not black" would find many more.
    add_marks(picture, converted<double>(Image::open(file).levels()), 127, file);
  }
  if (!marks.empty()) {
    study.notes.emplace_back(
        "ALLFIXATIONMAPS has no observers, so there will be no human ceiling.");
    return {std::move(study)};
  }

  study.format = "MIT1003 (raw samples)";
  for (const auto& [stem, own] : trials) {
    Study::Picture& picture = study.pictures.emplace_back(by_stem.picture(stem));
    for (const fs::path& file : own) add_trial(file, picture, study);
  }
  study.notes.emplace_back(
      "fixations were detected by an outline of the authors' method, and may differ from theirs. "
      "`fovea data fetch mit1003` gives theirs.");
  return {std::move(study)};
}

}  // namespace fovea
