#include "image/vips.h"

#include <mutex>

#include "core/fail.h"

namespace fovea {

void start_vips() {
  static std::once_flag started;
  std::call_once(started, [] {
    // Decoders warn about much that is harmless, without naming the file.
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {},
        nullptr);
    if (VIPS_INIT("fovea") != 0) {
      fail(ErrorCode::internal, "libvips did not start: ", vips_error_buffer());
    }
    vips_block_untrusted_set(TRUE);
    vips_concurrency_set(1);
    vips_cache_set_max(0);
  });
}

}  // namespace fovea
