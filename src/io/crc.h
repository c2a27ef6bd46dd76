// CRC-64, the one hash for noticing that a file has changed. It is no defence against forgery.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace fovea {

std::uint64_t crc64(std::string_view bytes, std::uint64_t so_far = 0);
std::uint64_t file_crc64(const std::filesystem::path& file);

}  // namespace fovea
