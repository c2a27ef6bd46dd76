#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace fovea {

// Reads a regular file, or its first `at_most` bytes.
std::string read_file(const std::filesystem::path& file,
                      std::size_t at_most = std::numeric_limits<std::size_t>::max());

enum class Durability : std::uint8_t {
  process,  // Whole or absent if the process dies. For files that are cheap to make again.
  machine,  // Also if the power fails: waits for the disk.
};

// Writes under a hidden name and renames, so `file` is never seen in part. Makes its folders.
void write_file(const std::filesystem::path& file, std::string_view bytes,
                Durability durability = Durability::process);

// Throws unless `folder` exists or could be made, and may be written to.
void make_folder(const std::filesystem::path& folder);

}  // namespace fovea
