// Finds the pictures of a data set that models were trained on.
#pragma once

#include <optional>
#include <vector>

#include "fovea/evaluate.h"

namespace fovea {

// For each candidate that can tell, among the pictures with gaze.
std::vector<std::optional<Seen>> find_seen(const std::vector<Candidate>& candidates,
                                           const Dataset& data, int threads);

// The set without the pictures of `seen`, which is left empty. Throws Error if no gaze remains.
Dataset remove_seen(Dataset data, std::vector<std::optional<Seen>>& seen);

}  // namespace fovea
