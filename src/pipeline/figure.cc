#include "pipeline/figure.h"

#include <algorithm>
#include <cmath>
#include "fovea/batch.h"
#include "tables/escape.h"

namespace fovea {

std::string html_overlay(const Prediction& heat, const Image& image, Size most,
                         std::string_view what) {
  const Size full = image.size();
  const double scale =
      std::min({1.0, 1.0 * most.width / full.width, 1.0 * most.height / full.height});
  const Size small = {static_cast<int>(std::ceil(full.width * scale)),
                      static_cast<int>(std::ceil(full.height * scale))};
  const std::string jpeg = encode_jpeg(Prediction(heat.grid(), small).overlay(image));
  return std::format("<img alt=\"{}\" src=\"data:image/jpeg;base64,{}\">\n", escape_html(what),
                     encode_base64(jpeg));
}

std::string regions_figure(const BatchItem& draft, const Prediction& prediction,
                           const Image& image) {
  std::string boxes;
  for (const Region& region : draft.regions) {
    const Box box = region.box;
    const auto across = [&](int pixels) { return 100.0 * pixels / draft.size.width; };
    const auto down = [&](int pixels) { return 100.0 * pixels / draft.size.height; };
    boxes += std::format(
        "<div style=\"left:{:.2f}%;top:{:.2f}%;width:{:.2f}%;height:{:.2f}%\"><span>{} "
        "<b>{}</b></span></div>\n",
        across(box.x), down(box.y), across(box.width), down(box.height), escape_html(region.name),
        percent(region.attention));
  }
  return std::format("<div class=\"marked\">{}{}</div>",
                     html_overlay(prediction, image, {1000, 12000}, "Its heat map"), boxes);
}

}  // namespace fovea
