// A head that a model has found.
#pragma once

#include "fovea/geometry.h"

namespace FOVEA_API fovea {

// Of a person or an animal, from the top of the hair to the chin.
struct Head {
  Box box;           // It may overhang the picture.
  double score = 1;  // How sure the model is, up to 1.
};

}  // namespace FOVEA_API fovea
