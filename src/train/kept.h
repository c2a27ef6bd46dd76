#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "train/training.h"

// What a frozen network gives for a picture, computed once by oneDNN and kept on disk. A file's
// name is a hash of the network and of the pixels, so runs share files, and none is ever stale.
namespace fovea {

FeatureSource kept_features(const Network& network, const Weights& weights,
                            const std::filesystem::path& folder);

// Gives every example its `lesson` from the model of this name or file.
void appoint_teacher(const std::string& model, std::vector<GazeSet>& sets,
                     const std::filesystem::path& folder);

}  // namespace fovea
