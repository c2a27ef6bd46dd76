// matio's functions, from a module, since it brings HDF5.
#pragma once

#include <matio.h>

#include "base/module.h"

namespace fovea {

struct Matio {
  static constexpr const char* kModule = "matio";

  FOVEA_FUNCTION(Mat_Close);
  FOVEA_FUNCTION(Mat_LogInitFunc);
  FOVEA_FUNCTION(Mat_Open);
  FOVEA_FUNCTION(Mat_SizeOf);
  FOVEA_FUNCTION(Mat_VarFree);
  FOVEA_FUNCTION(Mat_VarGetCell);
  FOVEA_FUNCTION(Mat_VarGetStructFieldByName);
  FOVEA_FUNCTION(Mat_VarReadNext);
};

inline const Matio& matio() { return module<Matio>(); }

}  // namespace fovea
