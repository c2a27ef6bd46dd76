#include "codecs/vips/vips.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>

#include "base/fail.h"
#include "codecs/vips/vips_fork.h"

#ifdef FOVEA_BUNDLE
// The GLib within the bundled libvips does not export this table. libvips' C++ binding reads one
// entry of it, G_TYPE_PARAM_ENUM.
[[gnu::visibility("default")]] GType* g_param_spec_types = new GType[32]();
#endif

namespace fovea {
namespace {

thread_local std::size_t warnings = 0;

void count_warning(const gchar* /*domain*/, GLogLevelFlags /*level*/, const gchar* /*text*/,
                   gpointer /*context*/) {
  ++warnings;
}

}  // namespace

std::size_t vips_warnings_on_this_thread() { return warnings; }

vips::VImage stream_rows(Size size, int channels, const RowReader& read_row) {
  const auto generate = [](VipsRegion* region, void* /*sequence*/, void* reader, void* /*unused*/,
                           gboolean* /*stop*/) {
    const VipsRect& rows = region->valid;
    for (int y = rows.top; y < rows.top + rows.height; ++y) {
      if (!(*static_cast<const RowReader*>(reader))(
              {VIPS_REGION_ADDR(region, 0, y), VIPS_REGION_SIZEOF_LINE(region)}))
        return -1;
    }
    return 0;
  };
  VipsInterpretation interpretation =
      channels == 1 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
  if (channels == 4) interpretation = VIPS_INTERPRETATION_CMYK;
  const vips::VImage image(vips_image_new());
  VipsImage* own = image.get_image();
  vips_image_init_fields(own, size.width, size.height, channels, VIPS_FORMAT_UCHAR,
                         VIPS_CODING_NONE, interpretation, 1, 1);
  if (vips_image_pipelinev(own, VIPS_DEMAND_STYLE_FATSTRIP, nullptr) != 0 ||
      vips_image_generate(own, nullptr, generate, nullptr, const_cast<RowReader*>(&read_row),
                          nullptr) != 0) {
    throw vips::VError();
  }
  return image.sequential(
      vips::VImage::option()->set("tile_height", 8));  // It asks for whole rows, in order.
}

vips::VImage attach_profile(vips::VImage image, std::string_view profile) {
  if (profile.empty()) return image;
  image = image.copy();
  vips_image_set_blob_copy(image.get_image(), VIPS_META_ICC_NAME, profile.data(), profile.size());
  return image;
}

void for_each_row(const vips::VImage& image, const std::function<void(int, const void*)>& take) {
  constexpr int kStripRows = 16;
  const vips::VRegion region = vips::VRegion::new_from_image(image);
  for (int top = 0; top < image.height(); top += kStripRows) {
    const int rows = std::min(kStripRows, image.height() - top);
    region.prepare(0, top, image.width(), rows);
    for (int y = top; y < top + rows; ++y) take(y, region.addr(0, y));
  }
}

vips::VImage copy_to_memory(const vips::VImage& image) {
  const vips::VImage out = vips::VImage::new_memory();
  VipsImage* own = out.get_image();
  // This copies the header and the metadata.
  if (vips_image_pipelinev(own, VIPS_DEMAND_STYLE_THINSTRIP, image.get_image(), nullptr) != 0 ||
      vips_image_write_prepare(own) != 0) {
    throw std::bad_alloc();
  }
  vips_image_set_progress(own, FALSE);  // It would point to the loader's image, and outlive it.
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
    const bool had_home = std::getenv("VIPSHOME") != nullptr;
    if (VIPS_INIT("fovea") != 0) {
      fail(ErrorCode::internal, "libvips did not start: ", vips_error_buffer());
    }
    if (!had_home) unsetenv("VIPSHOME");  // It would mislead any other libvips, here or in a child.
#ifdef FOVEA_BUNDLE
    G_TYPE_PARAM_ENUM = g_type_from_name("GParamEnum");
#endif
    vips_block_untrusted_set(TRUE);
    vips_concurrency_set(1);
    vips_cache_set_max(0);
    make_vips_fork_safe();
  });
}

}  // namespace fovea
