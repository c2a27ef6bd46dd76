#include "codecs/vips.h"

#include <algorithm>
#include <mutex>
#include <new>

#include "base/fail.h"
#include "codecs/vips_fork.h"

namespace fovea {
namespace {

thread_local std::size_t warnings = 0;

void count_warning(const gchar* /*domain*/, GLogLevelFlags /*level*/, const gchar* /*text*/,
                   gpointer /*context*/) {
  ++warnings;
}

}  // namespace

std::size_t vips_warnings_on_this_thread() { return warnings; }

void for_each_row(const vips::VImage& image, const std::function<void(int, const void*)>& take) {
  constexpr int kStripRows = 16;
  const vips::VRegion region = vips::VRegion::new_from_image(image);
  for (int top = 0; top < image.height(); top += kStripRows) {
    const int rows = std::min(kStripRows, image.height() - top);
    region.prepare(0, top, image.width(), rows);
    for (int y = top; y < top + rows; ++y) take(y, region.addr(0, y));
  }
}

vips::VImage in_memory(const vips::VImage& image) {
  const vips::VImage out = vips::VImage::new_memory();
  VipsImage* own = out.get_image();
  // This copies the header and the metadata.
  if (vips_image_pipelinev(own, VIPS_DEMAND_STYLE_THINSTRIP, image.get_image(), nullptr) != 0 ||
      vips_image_write_prepare(own) != 0) {
    throw std::bad_alloc();
  }
  for_each_row(image, [&](int y, const void* row) {
    std::memcpy(VIPS_IMAGE_ADDR(own, 0, y), row, VIPS_IMAGE_SIZEOF_LINE(own));
  });
  return out;
}

void start_vips() {
  static std::once_flag started;
  std::call_once(started, [] {
    // Decoders warn about much that is harmless, without naming the file.
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, count_warning, nullptr);
    if (VIPS_INIT("fovea") != 0) {
      fail(ErrorCode::internal, "libvips did not start: ", vips_error_buffer());
    }
    vips_block_untrusted_set(TRUE);
    vips_concurrency_set(1);
    vips_cache_set_max(0);
    make_vips_fork_safe();
  });
}

}  // namespace fovea
