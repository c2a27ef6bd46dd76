#include "import/trackers/table_checks.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/fail.h"
#include "data/fractions.h"

namespace fovea {
namespace {

constexpr std::size_t kFewestRows = 10;  // Fewer may look like anything by chance.

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// They lie about the middle of 0..100, or for degrees about 0.
bool look_like_percent_or_degrees(const std::vector<Sighting>& sightings) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::size_t beyond = 0;
  for (const Sighting& sighting : sightings) {
    if (!sighting.point) continue;
    xs.push_back(sighting.point->x);
    ys.push_back(sighting.point->y);
    beyond += std::max(std::abs(xs.back()), std::abs(ys.back())) > 100 ? 1 : 0;
  }
  if (xs.size() < kFewestRows || 10 * beyond > xs.size()) return false;
  const auto is_about_middle = [](const std::vector<double>& values) {
    return std::abs(median(values) - 50) <= 25 || std::ranges::min(values) < 0;
  };
  return is_about_middle(xs) && is_about_middle(ys);
}

}  // namespace

void require_fixations(const Recording& table, const std::filesystem::path& file) {
  std::vector<double> gaps_ms;
  std::vector<double> steps;
  for (std::size_t i = 1; i < table.sightings.size(); ++i) {
    const Sighting& a = table.sightings[i - 1];
    const Sighting& b = table.sightings[i];
    if (a.stimulus != b.stimulus || a.observer != b.observer || a.trial != b.trial) continue;
    if (a.onset_ms && b.onset_ms) gaps_ms.push_back(std::abs(*b.onset_ms - *a.onset_ms));
    if (a.point && b.point)
      steps.push_back(std::hypot(b.point->x - a.point->x, b.point->y - a.point->y));
  }
  if (steps.size() < kFewestRows) return;
  // Fixations begin over 100 ms apart, and even a webcam samples more often. Between saccades,
  // samples hardly move.
  constexpr double kLongestSampleMs = 75;
  constexpr double kStillness = 25;
  const bool is_timed = gaps_ms.size() >= kFewestRows;
  if (is_timed ? median(gaps_ms) > kLongestSampleMs
               : kStillness * median(steps) >= std::ranges::max(steps))
    return;
  fail(ErrorCode::unsupported_format, file, ": its rows look like raw gaze samples, since most ",
       is_timed ? message("are ", median(gaps_ms), " ms apart") : "hardly move from the one before",
       ". fovea does not detect fixations yet. Export a row for each fixation, with any times in "
       "ms.");
}

void require_pixels(const Recording& table, const std::filesystem::path& file, int smallest_side,
                    const std::set<std::string>& excluded_observers) {
  FractionCount all;
  std::map<std::string_view, FractionCount> by_observer;
  for (const Sighting& sighting : table.sightings) {
    if (!sighting.point || excluded_observers.contains(sighting.observer)) continue;
    all.add(*sighting.point);
    by_observer[sighting.observer].add(*sighting.point);
  }
  if (all.are_most()) {
    fail(ErrorCode::corrupt, file, ": most coordinates lie in 0..1, as if normalised. If the ",
         "picture spans 0..1, give --shown-at 0,0,1,1.");
  }
  for (const auto& [observer, own] : by_observer) {
    if (!own.are_most_of_several()) continue;
    fail(ErrorCode::corrupt, file, ": the coordinates of the observer \"", observer,
         "\" lie in 0..1, and the others' do not. Convert them to pixels, or leave them out with ",
         "--exclude-observer.");
  }
  if (smallest_side >= 300 && look_like_percent_or_degrees(table.sightings)) {
    fail(ErrorCode::corrupt, file,
         ": nearly all coordinates are under 100, as if in percent or degrees. ",
         "Say what the picture spans with --shown-at: 0,0,100,100 for percent, or 0,0,WIDTH,HEIGHT "
         "if ",
         "they are its pixels.");
  }
}

}  // namespace fovea
