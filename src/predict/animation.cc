#include "predict/animation.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "imgproc/boxes.h"

namespace fovea {

Prediction predict_animation(const Predictor& predictor, const Image& image,
                             const PredictOptions& options) {
  const Size input = predictor.input_size(image.size());
  Map sum;
  std::vector<Head> heads;
  for (Rgb& frame : image.sample_frames(input, kSampledFrames)) {
    const Prediction own = predictor.predict(Image::from_pixels(std::move(frame)), options);
    if (sum.values.empty()) sum = Map(own.grid().size);
    std::ranges::transform(sum.values, own.grid().values, sum.values.begin(), std::plus());
    for (const Head& head : own.heads()) {
      const Box box = cells_to_pixels(intersection(head.box, full_box(input)), input, image.size());
      const auto same = std::ranges::find_if(heads, [&](const Head& other) {
        return 2 * intersection(box, other.box).size().area() > box.size().area();
      });
      if (same == heads.end()) {
        heads.push_back({box, head.score});
      } else {
        *same = {bounding_box(same->box, box), std::max(same->score, head.score)};
      }
    }
  }
  std::ranges::stable_sort(heads, std::greater(), &Head::score);
  return {std::move(sum), image.size(), {}, std::move(heads)};
}

}  // namespace fovea
