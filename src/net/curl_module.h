// libcurl's functions, from a module.
#pragma once

#include <curl/curl.h>

#include "base/module.h"

namespace fovea {

struct Curl {
  static constexpr const char* kModule = "curl";

  FOVEA_FUNCTION(curl_easy_cleanup);
  FOVEA_FUNCTION(curl_easy_getinfo);
  FOVEA_FUNCTION(curl_easy_header);
  FOVEA_FUNCTION(curl_easy_init);
  FOVEA_FUNCTION(curl_easy_perform);
  FOVEA_FUNCTION(curl_easy_setopt);
};

inline const Curl& libcurl() { return module<Curl>(); }

}  // namespace fovea
