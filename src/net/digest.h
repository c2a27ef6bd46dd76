#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

// In lower-case hexadecimal.
namespace fovea {

std::string sha256_of(std::string_view bytes);
std::string md5_of_file(const std::filesystem::path& file);

// Many times as quick, and enough to notice a change.
std::uint64_t crc_of(std::string_view bytes, std::uint64_t so_far = 0);
std::uint64_t crc_of_file(const std::filesystem::path& file);

}  // namespace fovea
