#include "fovea/crop.h"

#include "attention/crop.h"
#include "attention/foreground.h"

namespace fovea {

std::vector<Crop> find_crops(const Prediction& prediction, const Image& image,
                             const CropOptions& options) {
  if (!options.zoom) return choose_crops(prediction, options);
  return choose_crops(prediction, options,
                      find_foreground(image.rgb(kForegroundGrid), image.size()));
}

std::string encode_crop(const Image& image, const Crop& crop, const CropShape& shape,
                        FileFormat format) {
  const Size exact{static_cast<int>(shape.width), static_cast<int>(shape.height)};
  return image.encode_part(crop.box, shape.is_size ? exact : crop.box.size(), format);
}

}  // namespace fovea
