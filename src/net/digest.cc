#include "net/digest.h"

#include <glib.h>

#include <memory>

#include "core/files.h"

namespace fovea {
namespace {

class Digest {
 public:
  explicit Digest(GChecksumType type) : state_(g_checksum_new(type), &g_checksum_free) {}
  void add(std::string_view bytes) {
    g_checksum_update(state_.get(), reinterpret_cast<const guchar*>(bytes.data()),
                      std::ssize(bytes));
  }
  std::string finish() { return g_checksum_get_string(state_.get()); }

 private:
  std::unique_ptr<GChecksum, decltype(&g_checksum_free)> state_;
};

}  // namespace

std::string sha256_of(std::string_view bytes) {
  Digest digest(G_CHECKSUM_SHA256);
  digest.add(bytes);
  return digest.finish();
}

std::string md5_of_file(const std::filesystem::path& file) {
  Digest digest(G_CHECKSUM_MD5);
  read_in_parts(file, [&](std::string_view part) { digest.add(part); });
  return digest.finish();
}

}  // namespace fovea
