#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "import/trackers/recording.h"

// No vendor vouches for a plain table, so its rows must at least look like what they are taken for.
// These throw Error if not.
namespace fovea {

void require_fixations(const Recording& table, const std::filesystem::path& file);  // Not samples.

// `smallest_side` is that of its pictures.
void require_pixels(const Recording& table, const std::filesystem::path& file, int smallest_side,
                    const std::set<std::string>& excluded_observers);

}  // namespace fovea
