#include "fovea/crop.h"

#include "attention/crop.h"

namespace fovea {

std::vector<Crop> find_crops(const Prediction& prediction, const Image& image,
                             const CropOptions& options) {
  if (!prediction.input().values.empty())
    return choose_crops(prediction, options, prediction.input());
  // The first frame's text and background would say nothing of the others.
  return choose_crops(prediction, options, image.frames() > 1 ? Rgb() : image.rgb({320, 320}));
}

std::vector<FileFormat> crop_formats(const Image& image, const CropOptions& options) {
  if (!options.formats.empty()) return options.formats;
  const FileFormat own = image.format();
  return {options.save.lossless && own == FileFormat::jpeg ? FileFormat::png : own};
}

Part crop_part(const Crop& crop, const CropShape& shape) {
  return {crop.box, shape.file_size(crop.box.size(), crop.is_padded), crop.is_padded};
}

std::string encode_crop(const Image& image, const Crop& crop, const CropShape& shape,
                        FileFormat format, const SaveOptions& options) {
  return image.encode_part(crop_part(crop, shape), format, options);
}

}  // namespace fovea
