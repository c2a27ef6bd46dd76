// The one method of Prediction that decodes a picture.

#include "imgproc/overlay.h"

#include "fovea/image.h"
#include "fovea/prediction.h"

namespace fovea {

Rgb Prediction::overlay(const Image& image) const {
  Rgb picture = image.rgb(size_);
  overlay_heat(picture, heat_map());
  return picture;
}

}  // namespace fovea
