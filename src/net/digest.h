// Cryptographic hashes for checking downloads, in lower-case hexadecimal.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace fovea {

std::string sha256_hex(std::string_view bytes);
std::string file_md5_hex(const std::filesystem::path& file);

}  // namespace fovea
