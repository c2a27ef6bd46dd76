// What every import does to a study, wherever it came from.
#pragma once

#include "dataset/study.h"
#include "fovea/import.h"

namespace fovea {

void validate(const ImportOptions& options);  // Throws Error for one that cannot be right.

// For a public set, which would ignore them.
void refuse_options_for_exports(const Study& study, const ImportOptions& options);

// Drops the fixations that the options leave out, and those outside their picture.
void select_fixations(Study& study, const ImportOptions& options);

// Sets the blur from the options, or else notes the default.
double choose_sigma(Study& study, const ImportOptions& options);

}  // namespace fovea
