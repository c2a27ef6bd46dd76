// Gives every input of a batch a name of its own for its outputs.
#pragma once

#include <vector>

#include "pipeline/inputs.h"
#include "pipeline/journal.h"

namespace fovea {

// Names lose their extensions. Those that would then be the same keep them, and if that is not
// enough, they are numbered. An input keeps the number that `journal` has for it.
void name_outputs(std::vector<Input>& inputs, const Journal& journal);

}  // namespace fovea
