#include "fovea/analysis.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "predict/animation.h"

namespace fovea {

void Questions::check(const std::filesystem::path& picture, Size size) const {
  if (crop) crop->check(size);
  if (regions) std::ignore = regions->regions_for(picture, size);
}

std::string Analysis::note() const {
  return has_more_frames ? "it has several frames or pages, and only the first was used." : "";
}

Analysed analyse(const Predictor& predictor, const Image& image, const std::filesystem::path& name,
                 const Questions& questions, const PredictOptions& options) {
  questions.check(name, image.size());
  std::vector<FileFormat> formats;
  if (questions.crop && image.frames() > 1) formats = crop_formats(image, *questions.crop);
  const auto animated = std::ranges::count(formats, FileFormat::webp);
  Prediction prediction = animated > 0 ? predict_animation(predictor, image, options)
                                       : predictor.predict(image, options);
  Analysis analysis{prediction.size(), prediction.focus()};
  analysis.has_more_frames =
      image.has_more_frames() && (animated == 0 || animated < std::ssize(formats));
  analysis.heads = prediction.heads();
  if (questions.crop) analysis.crops = find_crops(prediction, image, *questions.crop);
  if (questions.regions) {
    const std::vector<NamedBox> boxes = questions.regions->regions_for(name, image.size());
    analysis.regions = measure_regions(prediction, boxes);
    if (const std::optional<Size> viewport = questions.regions->viewport) {
      analysis.screens = measure_screens(predictor, image, prediction, *viewport, boxes, options);
    }
  }
  return {std::move(prediction), std::move(analysis)};
}

}  // namespace fovea
