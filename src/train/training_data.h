// Loads a recipe's data sets for the training loop.
#pragma once

#include <filesystem>

#include "train/core/training.h"

namespace fovea {

using NoteHandler = std::function<void(const std::string&)>;

// Opens the recipe's data sets, which lie below `root`, and hashes their files. Pixels are decoded
// when training asks for them.
TrainingData read_training_data(const Recipe& recipe, const std::filesystem::path& root,
                                int threads, const NoteHandler& on_note);

}  // namespace fovea
