#include "import/trackers/table_checks.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <vector>

#include "base/fail.h"
#include "dataset/fractions.h"
#include "import/trackers/trials.h"

namespace fovea {
namespace {

constexpr std::size_t kFewestRows = 10;  // Fewer may look like anything by chance.

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double interquartile_range(std::vector<double> values) {
  std::ranges::sort(values);
  return values[3 * values.size() / 4] - values[values.size() / 4];
}

// They lie about the middle of 0..100, or for degrees about 0.
bool look_like_percent_or_degrees(const std::vector<Point>& points) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::size_t beyond = 0;
  for (const Point point : points) {
    xs.push_back(point.x);
    ys.push_back(point.y);
    beyond += std::max(std::abs(point.x), std::abs(point.y)) > 100 ? 1 : 0;
  }
  if (xs.size() < kFewestRows || 10 * beyond > xs.size()) return false;
  const auto is_about_middle = [](const std::vector<double>& values) {
    return std::abs(median(values) - 50) <= 25 || std::ranges::min(values) < 0;
  };
  return is_about_middle(xs) && is_about_middle(ys);
}

// Fixations begin over 100 ms apart, and even a webcam samples more often.
constexpr double kLongestSampleMs = 75;

// The even step of a sampling clock in milliseconds, if they have one. A step of 1 is a count.
std::optional<double> sampling_interval(const std::vector<double>& times) {
  if (times.size() <= kFewestRows) return std::nullopt;
  std::vector<double> gaps;
  for (std::size_t i = 1; i < times.size(); ++i) gaps.push_back(times[i] - times[i - 1]);
  const double usual = median(gaps);
  if (usual < 2 || usual > kLongestSampleMs || interquartile_range(gaps) > usual / 2)
    return std::nullopt;
  return usual;
}

// Between saccades, samples move by little more than the tracker's noise.
bool are_nearly_still(const std::vector<double>& steps, const std::vector<double>& xs) {
  constexpr double kStillness = 25;
  constexpr double kLongestNoisePx = 10;
  const double usual = median(steps);
  return usual < kLongestNoisePx &&
         kStillness * usual < std::min(std::ranges::max(steps), 4 * interquartile_range(xs));
}

void require_milliseconds(const Recording& table, const std::filesystem::path& file) {
  std::vector<double> durations;
  for (const RawFixation& row : table.fixations) {
    if (row.duration_ms) durations.push_back(*row.duration_ms);
  }
  if (durations.empty()) return;
  if (const double usual = median(durations); usual > 0 && usual < 1) {
    fail(ErrorCode::corrupt, file, ": a typical duration is ", usual,
         ", as if in seconds. Give the times in milliseconds.");
  }
}

}  // namespace

void require_fixations(const Recording& table, const std::vector<double>& other_times,
                       const std::filesystem::path& file) {
  require_milliseconds(table, file);
  std::vector<double> gaps_ms;
  std::vector<double> steps;
  std::vector<double> xs;
  for (std::size_t i = 1; i < table.fixations.size(); ++i) {
    const RawFixation& a = table.fixations[i - 1];
    const RawFixation& b = table.fixations[i];
    if (a.trial_key() != b.trial_key()) continue;
    if (a.onset_ms && b.onset_ms) gaps_ms.push_back(std::abs(*b.onset_ms - *a.onset_ms));
    if (!a.point || !b.point) continue;
    steps.push_back(std::hypot(b.point->x - a.point->x, b.point->y - a.point->y));
    xs.push_back(b.point->x);
  }
  if (steps.size() < kFewestRows) return;
  const std::optional<double> gap =
      gaps_ms.size() >= kFewestRows ? median(gaps_ms) : sampling_interval(other_times);
  const bool is_fast = gap && *gap <= kLongestSampleMs;
  const bool may_be_microseconds = !gap || *gap >= 1000;
  if (!is_fast && !(may_be_microseconds && are_nearly_still(steps, xs))) return;
  fail(ErrorCode::unsupported_format, file, ": its rows look like raw gaze samples, since most ",
       is_fast ? message("are ", gap.value_or(0), " ms apart") : "hardly move from the one before",
       ". fovea does not detect fixations yet. Export a row for each fixation, with any times in "
       "ms.");
}

void require_usable_order(Recording& table, const ImportOptions& options,
                          const std::filesystem::path& file) {
  const std::vector<RawFixation>& rows = table.fixations;
  const auto is_anonymous = [](const RawFixation& row) { return row.observer.empty(); };
  if (const auto first = std::ranges::find_if(rows, is_anonymous);
      first != rows.end() && !std::ranges::all_of(rows, is_anonymous)) {
    const std::string lack = message(file, ':', first->line,
                                     ": names no observer, and other rows do. Fill in that column");
    if (options.drop_first) fail(ErrorCode::corrupt, lack, '.');
    table.notes.push_back(lack + ", or observers cannot be told apart in scoring.");
  }
  if (options.drop_first && is_sorted_by_duration(table) && !rows.front().onset_ms) {
    fail(ErrorCode::invalid_argument, file,
         ": is sorted by duration and has no onsets, so no fixation is known to be first. Export "
         "it in order of time, or leave out ",
         option("drop_first"), ".");
  }
  if (options.first_seconds && !table.onsets_on_a_clock &&
      have_running_onsets(table, 1000 * *options.first_seconds)) {
    fail(ErrorCode::invalid_argument, file,
         ": its onsets run on from trial to trial. If they are a clock's, name them with ",
         option("columns"), " time_ms=NAME.");
  }
}

void require_pixels(const Recording& table, const std::filesystem::path& file, int smallest_side,
                    const std::set<std::string>& excluded_observers) {
  std::vector<Point> all;
  std::map<std::string, std::vector<Point>> parts;  // By what a message calls them.
  for (auto row = table.fixations.begin(); row != table.fixations.end();) {
    const RawFixation& first = *row;
    const std::size_t start = all.size();
    for (; row != table.fixations.end() && row->trial_key() == first.trial_key(); ++row) {
      if (row->point && !excluded_observers.contains(row->observer)) all.push_back(*row->point);
    }
    if (all.size() == start) continue;
    for (const std::string& part :
         {"of the observer \"" + first.observer + '"', "on \"" + first.stimulus + '"'})
      std::ranges::copy(all | std::views::drop(start), std::back_inserter(parts[part]));
  }
  const auto count_fractions = [](const std::vector<Point>& points) {
    FractionCount count;
    for (const Point point : points) count.add(point);
    return count;
  };
  const auto are_percent = [&](const std::vector<Point>& points) {
    return smallest_side >= 300 && look_like_percent_or_degrees(points);
  };
  if (count_fractions(all).are_most()) {
    fail(ErrorCode::corrupt, file, ": most coordinates lie in 0..1, as if normalised. If the ",
         "picture spans 0..1, give ", option("shown_at"), " 0,0,1,1.");
  }
  if (are_percent(all)) {
    fail(ErrorCode::corrupt, file,
         ": nearly all coordinates are under 100, as if in percent or degrees. Say what the "
         "picture spans with ",
         option("shown_at"),
         ": 0,0,100,100 for percent, or 0,0,WIDTH,HEIGHT if they are its pixels.");
  }
  for (const auto& [part, points] : parts) {
    const bool are_fractions = count_fractions(points).are_most_of_several();
    if (!are_fractions && (part.starts_with("on") || !are_percent(points))) continue;
    fail(ErrorCode::corrupt, file, ": the coordinates ", part,
         are_fractions ? " lie in 0..1" : " are under 100, as if in percent",
         ", and the others do not. Convert them to pixels, or leave them out. ",
         option("excluded_observers"), " leaves out an observer.");
  }
}

}  // namespace fovea
