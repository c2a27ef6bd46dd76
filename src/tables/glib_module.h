// GLib's functions for text, from a module.
#pragma once

#include <glib.h>

#include <memory>
#include <optional>
#include <string>

#include "base/module.h"

namespace fovea {

struct Glib {
  static constexpr const char* kModule = "glib";

  FOVEA_FUNCTION(g_base64_encode);
  FOVEA_FUNCTION(g_convert);
  FOVEA_FUNCTION(g_free);
  FOVEA_FUNCTION(g_utf8_make_valid);
  FOVEA_FUNCTION(g_utf8_normalize);
  FOVEA_FUNCTION(g_utf8_validate_len);
};

inline const Glib& glib() { return module<Glib>(); }

// Copies and frees a string of GLib's. Nothing for null.
inline std::optional<std::string> take_string(gchar* text, gsize length = std::string::npos) {
  const std::unique_ptr<gchar, void (*)(gpointer)> owned(text, glib().g_free);
  if (!owned) return std::nullopt;
  return length == std::string::npos ? std::string(text) : std::string(text, length);
}

}  // namespace fovea
