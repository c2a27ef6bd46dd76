// No vendor vouches for a plain table, so its rows must at least look like what they are taken for.
// These throw Error if not.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "import/trackers/recording.h"

namespace fovea {

// And not raw samples. `other_times` are those of a column of times that has no role.
void require_fixations(const Recording& table, const std::vector<double>& other_times,
                       const std::filesystem::path& file);

// For the options that go by a fixation's place in its trial.
void require_usable_order(Recording& table, const ImportOptions& options,
                          const std::filesystem::path& file);

// `smallest_side` is that of its pictures.
void require_pixels(const Recording& table, const std::filesystem::path& file, int smallest_side,
                    const std::set<std::string>& excluded_observers);

}  // namespace fovea
