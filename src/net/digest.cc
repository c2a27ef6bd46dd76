#include "net/digest.h"

#include <array>
#include <format>
#include <memory>
#include <span>

#include "base/fail.h"
#include "io/files.h"
#include "net/crypto_module.h"

namespace fovea {
namespace {

class Digest {
 public:
  explicit Digest(const EVP_MD* kind) {
    if (!state_ || libcrypto().EVP_DigestInit(state_.get(), kind) != 1) {
      fail(ErrorCode::internal, "OpenSSL cannot compute ", libcrypto().EVP_MD_get0_name(kind),
           " here.");
    }
  }
  void add(std::string_view bytes) {
    libcrypto().EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size());
  }
  std::string finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
    unsigned length = 0;
    libcrypto().EVP_DigestFinal(state_.get(), bytes.data(), &length);
    std::string text;
    for (const unsigned char byte : std::span(bytes).first(length))
      text += std::format("{:02x}", byte);
    return text;
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{libcrypto().EVP_MD_CTX_new(),
                                                                 libcrypto().EVP_MD_CTX_free};
};

}  // namespace

std::string sha256_hex(std::string_view bytes) {
  Digest digest(libcrypto().EVP_sha256());
  digest.add(bytes);
  return digest.finish();
}

std::string file_md5_hex(const std::filesystem::path& file) {
  Digest digest(libcrypto().EVP_md5());
  read_in_parts(file, [&](std::string_view part) { digest.add(part); });
  return digest.finish();
}

}  // namespace fovea
