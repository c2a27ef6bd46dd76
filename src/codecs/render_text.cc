#include "codecs/render_text.h"

#include "codecs/vips.h"

namespace fovea {

Grey render_text(const std::string& text, const std::string& font, int width, bool centred) {
  start_vips();
  return pull<Grey>(vips::VImage::text(
      text.c_str(), vips::VImage::option()
                        ->set("font", font.c_str())
                        ->set("width", width)
                        ->set("spacing", 4)
                        ->set("align", centred ? VIPS_ALIGN_CENTRE : VIPS_ALIGN_LOW)));
}

}  // namespace fovea
