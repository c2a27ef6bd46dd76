#include "import/trackers/trials.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "base/fail.h"

namespace fovea {
namespace {

using Rows = std::vector<std::size_t>;

// The rows that share an observer, a stimulus and a trial's name.
std::vector<Rows> group_rows(const std::vector<RawFixation>& fixations) {
  TrialNumbers numbers;
  std::vector<Rows> groups;
  for (std::size_t row = 0; row < fixations.size(); ++row) {
    const RawFixation& own = fixations[row];
    if (!own.drop_reason.empty()) continue;
    const std::size_t number = numbers.of(own);
    (number == groups.size() ? groups.emplace_back() : groups[number]).push_back(row);
  }
  return groups;
}

bool goes_back(const RawFixation& before, const RawFixation& after) {
  return before.onset_ms && after.onset_ms && *after.onset_ms <= *before.onset_ms;
}

// Then most rows follow the one before them in their trial. Sorting by another column breaks that.
bool is_in_viewing_order(const std::vector<RawFixation>& fixations,
                         const std::vector<Rows>& groups) {
  std::size_t onwards = 0;
  std::size_t back = 0;
  std::size_t apart = 0;
  for (const Rows& rows : groups) {
    for (std::size_t i = 1; i < rows.size(); ++i) {
      if (rows[i] != rows[i - 1] + 1) {
        ++apart;
      } else {
        ++(goes_back(fixations[rows[i - 1]], fixations[rows[i]]) ? back : onwards);
      }
    }
  }
  return onwards > 3 * back && onwards >= apart;
}

Rows by_onset(Rows rows, const std::vector<RawFixation>& fixations) {
  const auto onset = [&](std::size_t row) {
    return fixations[row].onset_ms ? fixations[row].onset_ms : fixations[row].index;
  };
  if (std::ranges::all_of(rows, [&](std::size_t row) { return onset(row).has_value(); }) &&
      !std::ranges::is_sorted(rows, {}, onset))
    std::ranges::stable_sort(rows, {}, onset);
  return rows;
}

// Whether their onsets and durations are all known, and none overlaps the next.
bool fit_in_one_trial(const Rows& rows, const std::vector<RawFixation>& fixations) {
  double free_from = -HUGE_VAL;
  for (const std::size_t row : by_onset(rows, fixations)) {
    const RawFixation& own = fixations[row];
    if (!own.onset_ms || !own.duration_ms || *own.onset_ms <= free_from) return false;
    free_from = *own.onset_ms + *own.duration_ms / 2;  // Rounded times may overlap a little.
  }
  return true;
}

// When each of an observer's trials ends, by when it begins.
using Timeline = std::map<double, double>;

std::map<std::string_view, Timeline> find_timelines(const std::vector<RawFixation>& fixations,
                                                    const std::vector<Rows>& groups) {
  std::map<std::string_view, Timeline> timelines;
  for (const Rows& rows : groups) {
    const Rows sorted = by_onset(rows, fixations);
    const RawFixation& first = fixations[sorted.front()];
    const RawFixation& last = fixations[sorted.back()];
    if (first.onset_ms && last.onset_ms)
      timelines[first.observer][*first.onset_ms] = *last.onset_ms;
  }
  return timelines;
}

// Whether a whole other trial lies in a long pause between two fixations.
bool is_interrupted(const RawFixation& before, const RawFixation& after, const Timeline& timeline) {
  constexpr double kLongestFixationMs = 2000;
  if (!before.onset_ms || !after.onset_ms ||
      *after.onset_ms - *before.onset_ms < kLongestFixationMs)
    return false;
  const auto next = timeline.upper_bound(*before.onset_ms);
  return next != timeline.end() && next->second < *after.onset_ms;
}

// For each row, in which showing of its picture it was, from 1.
std::vector<int> count_showings(const Rows& rows, const Recording& recording, bool is_in_order,
                                const Timeline& timeline) {
  const std::vector<RawFixation>& fixations = recording.fixations;
  std::vector<int> counts(rows.size(), 1);
  if (!recording.onsets_on_a_clock && fit_in_one_trial(rows, fixations)) return counts;
  std::map<double, int> by_time;  // No trial has two fixations that begin together.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const RawFixation& own = fixations[rows[i]];
    if (!is_in_order) {
      if (own.onset_ms) counts[i] = ++by_time[*own.onset_ms];
    } else if (i > 0) {
      const RawFixation& above = fixations[rows[i] - 1];
      const bool follows_another =
          own.trial.empty() && recording.onsets_on_a_clock &&
          (above.stimulus != own.stimulus || is_interrupted(above, own, timeline));
      counts[i] =
          counts[i - 1] + (follows_another || goes_back(fixations[rows[i - 1]], own) ? 1 : 0);
    }
  }
  return counts;
}

void name_repeated_trials(Recording& recording) {
  const std::vector<Rows> groups = group_rows(recording.fixations);
  const bool is_in_order =
      !is_sorted_by_duration(recording) && is_in_viewing_order(recording.fixations, groups);
  std::map<std::string_view, Timeline> timelines = find_timelines(recording.fixations, groups);
  std::vector<int> counts(recording.fixations.size(), 1);
  for (const Rows& rows : groups) {
    const Timeline& timeline = timelines[recording.fixations[rows.front()].observer];
    for (std::size_t i = 0;
         const int count : count_showings(rows, recording, is_in_order, timeline))
      counts[rows[i++]] = count;
  }
  if (std::ranges::count(counts, 1) == std::ssize(counts)) return;
  for (std::size_t row = 0; RawFixation& fixation : recording.fixations)
    fixation.trial = repeated_trial_name(fixation.trial, counts[row++]);
}

}  // namespace

bool is_sorted_by_duration(const Recording& table) {
  constexpr std::size_t kFewestRows = 8;
  const std::vector<RawFixation>& rows = table.fixations;
  if (rows.size() < kFewestRows || rows.front().duration_ms == rows.back().duration_ms)
    return false;
  const auto is_scattered = [](const Rows& own) { return own.back() - own.front() >= own.size(); };
  return (std::ranges::is_sorted(rows, std::less(), &RawFixation::duration_ms) ||
          std::ranges::is_sorted(rows, std::greater(), &RawFixation::duration_ms)) &&
         std::ranges::any_of(group_rows(rows), is_scattered);
}

bool have_running_onsets(const Recording& table, double limit_ms) {
  bool has_late_trial = false;
  for (const auto& [observer, timeline] :
       find_timelines(table.fixations, group_rows(table.fixations))) {
    const auto overlaps = [](const auto& trial, const auto& next) {
      return next.first <= trial.second;
    };
    if (std::ranges::adjacent_find(timeline, overlaps) != timeline.end()) return false;
    has_late_trial |= timeline.size() > 1 && timeline.rbegin()->first >= limit_ms;
  }
  return has_late_trial;
}

std::string repeated_trial_name(const std::string& name, int count) {
  if (name.empty()) return std::to_string(count);
  return count == 1 ? name : message(name, '~', count);
}

void arrange_trials(Recording& recording) {
  if (recording.is_plain_table) name_repeated_trials(recording);
  std::vector<RawFixation>& fixations = recording.fixations;
  for (const Rows& rows : group_rows(fixations)) {
    const Rows in_order = by_onset(rows, fixations);
    if (in_order == rows) continue;
    std::vector<RawFixation> sorted;
    for (const std::size_t row : in_order) sorted.push_back(std::move(fixations[row]));
    for (std::size_t i = 0; i < rows.size(); ++i) fixations[rows[i]] = std::move(sorted[i]);
  }
}

}  // namespace fovea
