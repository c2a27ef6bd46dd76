// OpenSSL's hash functions, from a module.
#pragma once

#include <openssl/evp.h>

#include "base/module.h"

namespace fovea {

struct Crypto {
  static constexpr const char* kModule = "crypto";

  FOVEA_FUNCTION(EVP_DigestFinal);
  FOVEA_FUNCTION(EVP_DigestInit);
  FOVEA_FUNCTION(EVP_DigestUpdate);
  FOVEA_FUNCTION(EVP_MD_CTX_free);
  FOVEA_FUNCTION(EVP_MD_CTX_new);
  FOVEA_FUNCTION(EVP_MD_get0_name);
  FOVEA_FUNCTION(EVP_md5);
  FOVEA_FUNCTION(EVP_sha256);
};

inline const Crypto& libcrypto() { return module<Crypto>(); }

}  // namespace fovea
