// The record of a model's recipe and training data.
#pragma once

#include <string>
#include <vector>

#include "model/perceptual_hash.h"

namespace fovea {

// Where a model came from.
struct Provenance {
  struct DataSet {
    std::string name;
    int images = 0;
    bool gaze = true;  // If not, only the teacher labelled its pictures.
  };
  std::string recipe;  // Its whole text.
  std::vector<DataSet> data;
  int step = 0;              // The step of training that gave these weights.
  std::string teacher = {};  // The model that labelled the pictures too, if any.
  TrainingPictures pictures = {};

  // A sentence that names the data, and says which of it was model-labelled. Empty if there is
  // none.
  [[nodiscard]] std::string describe_data() const;
};

}  // namespace fovea
