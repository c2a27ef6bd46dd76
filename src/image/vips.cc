#include "image/vips.h"

#include <mutex>

#include "core/fail.h"

namespace fovea {
namespace {

thread_local std::size_t warnings = 0;

void count_warning(const gchar* /*domain*/, GLogLevelFlags /*level*/, const gchar* /*text*/,
                   gpointer /*context*/) {
  ++warnings;
}

}  // namespace

std::size_t vips_warnings_on_this_thread() { return warnings; }

vips::VImage view_of(const Rgb& picture) {
  start_vips();
  return vips::VImage::new_from_memory(picture.values.data(), picture.values.size(),
                                       picture.size.width, picture.size.height, 3,
                                       VIPS_FORMAT_UCHAR)
      .copy(vips::VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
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
  });
}

}  // namespace fovea
