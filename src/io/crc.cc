#include "io/crc.h"

#include <isa-l/crc64.h>
#include "io/files.h"

namespace fovea {

std::uint64_t crc64(std::string_view bytes, std::uint64_t so_far) {
  return crc64_ecma_refl(so_far, reinterpret_cast<const unsigned char*>(bytes.data()),
                         bytes.size());
}

std::uint64_t file_crc64(const std::filesystem::path& file) {
  std::uint64_t crc = 0;
  read_in_parts(file, [&](std::string_view part) { crc = crc64(part, crc); });
  return crc;
}

}  // namespace fovea
