// Crops that keep the most attention, and their files.
#pragma once

#include <string>
#include <vector>

#include "fovea/attention.h"
#include "fovea/image.h"

namespace FOVEA_API fovea {

// One for each shape. `image` is the picture that was predicted on. Throws Error.
std::vector<Crop> find_crops(const Prediction& prediction, const Image& image,
                             const CropOptions& options);

// Those of the options, or else the one that suits the picture.
std::vector<FileFormat> crop_formats(const Image& image, const CropOptions& options);

Part crop_part(const Crop& crop, const CropShape& shape);  // For Image::rgb_part().

// The bytes of a crop's file.
std::string encode_crop(const Image& image, const Crop& crop, const CropShape& shape,
                        FileFormat format, const SaveOptions& options = {});

}  // namespace FOVEA_API fovea
