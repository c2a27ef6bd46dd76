// Imports eye trackers' exports.
#pragma once

#include "dataset/study.h"
#include "fovea/import.h"
#include "import/source.h"

namespace fovea {

// Reads the exports among `files`, and places their fixations on the pictures.
Study read_recordings(const Sources& files, const Sources& pictures, const ImportOptions& options);

}  // namespace fovea
