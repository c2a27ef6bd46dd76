// Separates an export's fixations into trials, and orders them.
#pragma once

#include "import/trackers/recording.h"

namespace fovea {

// Puts each trial's fixations in order of time, however the file's rows were sorted. In a plain
// table, it first tells apart the trials in which one observer saw one picture again.
void arrange_trials(Recording& recording);

// Whether a spreadsheet has sorted the rows so, and mixed the trials.
bool is_sorted_by_duration(const Recording& table);

// Whether each trial's onsets go on from the last one's, with some trial starting past `limit_ms`.
bool have_running_onsets(const Recording& table, double limit_ms);

// What the `count`th trial with this name is called.
std::string repeated_trial_name(const std::string& name, int count);

}  // namespace fovea
