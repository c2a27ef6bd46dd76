#include "import/trackers/trials.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "core/fail.h"

namespace fovea {
namespace {

using Rows = std::vector<std::size_t>;

// The rows that share an observer, a stimulus and a trial's name.
std::vector<Rows> group_rows(const std::vector<Sighting>& sightings) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::size_t> numbers;
  std::vector<Rows> groups;
  for (std::size_t row = 0; row < sightings.size(); ++row) {
    const Sighting& own = sightings[row];
    if (!own.fault.empty()) continue;
    const auto [entry, is_new] =
        numbers.try_emplace({own.observer, own.stimulus, own.trial}, groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(row);
  }
  return groups;
}

bool goes_back(const Sighting& before, const Sighting& after) {
  return before.onset_ms && after.onset_ms && *after.onset_ms <= *before.onset_ms;
}

// Then most rows follow the one before them in their trial. Sorting by another column breaks that.
bool is_in_viewing_order(const std::vector<Sighting>& sightings, const std::vector<Rows>& groups) {
  std::size_t onwards = 0;
  std::size_t back = 0;
  std::size_t apart = 0;
  for (const Rows& rows : groups) {
    for (std::size_t i = 1; i < rows.size(); ++i) {
      if (rows[i] != rows[i - 1] + 1) {
        ++apart;
      } else {
        ++(goes_back(sightings[rows[i - 1]], sightings[rows[i]]) ? back : onwards);
      }
    }
  }
  return onwards > 3 * back && onwards >= apart;
}

Rows by_onset(Rows rows, const std::vector<Sighting>& sightings) {
  const auto onset = [&](std::size_t row) { return sightings[row].onset_ms; };
  if (std::ranges::all_of(rows, [&](std::size_t row) { return onset(row).has_value(); }))
    std::ranges::stable_sort(rows, {}, onset);
  return rows;
}

// Whether their onsets and durations are all known, and none overlaps the next.
bool fit_in_one_trial(const Rows& rows, const std::vector<Sighting>& sightings) {
  double free_from = -HUGE_VAL;
  for (const std::size_t row : by_onset(rows, sightings)) {
    const Sighting& own = sightings[row];
    if (!own.onset_ms || !own.duration_ms || *own.onset_ms <= free_from) return false;
    free_from = *own.onset_ms + *own.duration_ms / 2;  // Rounded times may overlap a little.
  }
  return true;
}

// For each row, in which showing of its picture it was, from 1.
std::vector<int> count_showings(const Rows& rows, const Recording& recording, bool is_in_order) {
  const std::vector<Sighting>& sightings = recording.sightings;
  std::vector<int> counts(rows.size(), 1);
  if (!recording.onsets_on_a_clock && fit_in_one_trial(rows, sightings)) return counts;
  std::map<double, int> by_time;  // No trial has two fixations that begin together.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Sighting& own = sightings[rows[i]];
    if (!is_in_order) {
      if (own.onset_ms) counts[i] = ++by_time[*own.onset_ms];
    } else if (i > 0) {
      const Sighting& above = sightings[rows[i] - 1];
      const bool follows_another =
          own.trial.empty() && recording.onsets_on_a_clock && above.stimulus != own.stimulus;
      counts[i] =
          counts[i - 1] + (follows_another || goes_back(sightings[rows[i - 1]], own) ? 1 : 0);
    }
  }
  return counts;
}

void name_repeated_trials(Recording& recording) {
  const std::vector<Rows> groups = group_rows(recording.sightings);
  const bool is_in_order = is_in_viewing_order(recording.sightings, groups);
  std::vector<int> counts(recording.sightings.size(), 1);
  for (const Rows& rows : groups) {
    for (std::size_t i = 0; const int count : count_showings(rows, recording, is_in_order))
      counts[rows[i++]] = count;
  }
  if (std::ranges::count(counts, 1) == std::ssize(counts)) return;
  for (std::size_t row = 0; Sighting& sighting : recording.sightings)
    sighting.trial = repeated_trial_name(sighting.trial, counts[row++]);
}

}  // namespace

std::string repeated_trial_name(const std::string& name, int count) {
  if (name.empty()) return std::to_string(count);
  return count == 1 ? name : message(name, '~', count);
}

void arrange_trials(Recording& recording) {
  if (recording.is_plain_table) name_repeated_trials(recording);
  std::vector<Sighting>& sightings = recording.sightings;
  for (const Rows& rows : group_rows(sightings)) {
    const Rows in_order = by_onset(rows, sightings);
    if (in_order == rows) continue;
    std::vector<Sighting> sorted;
    for (const std::size_t row : in_order) sorted.push_back(std::move(sightings[row]));
    for (std::size_t i = 0; i < rows.size(); ++i) sightings[rows[i]] = std::move(sorted[i]);
  }
}

}  // namespace fovea
