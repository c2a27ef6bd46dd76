// Matches the stimuli that exports name with picture files.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "import/trackers/pictures.h"
#include "import/trackers/recording.h"

namespace fovea {

struct ReadExport {
  std::filesystem::path file;
  Recording recording;
  std::string observer = {};  // For fixations that name none.
  // By stimulus. A path is empty where no picture is known.
  std::map<std::string, std::filesystem::path> pictures = {};
};

// Gives each stimulus of each export its picture, and returns notes on that. Throws Error if none
// has one, or if a choice might be wrong.
std::vector<std::string> match_pictures(std::vector<ReadExport>& exports, const PictureIndex& index,
                                        const ImportOptions& options);

}  // namespace fovea
