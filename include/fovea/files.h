// Writing files as fovea does, so that none is ever seen in part.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

enum class Durability : std::uint8_t {
  process,  // Whole or absent if the process dies. For files that are cheap to make again.
  machine,  // Also if the power fails: waits for the disk. It also clears up after killed runs.
};

// Writes under a hidden name and renames, so `file` is never seen in part. Makes its folders.
void write_file(const std::filesystem::path& file, std::string_view bytes,
                Durability durability = Durability::process);

// Throws unless `folder` exists or could be made, and may be written to.
void make_folder(const std::filesystem::path& folder);

// Throws Error for a folder, or for another extension, which also keeps pictures and maps safe.
void check_output_name(const std::filesystem::path& file, std::string_view extension);

// For a process that is about to end, as on a signal: deletes the files that it has not finished.
// Any thread that would start another then waits for ever.
void abandon_partials();

}  // namespace FOVEA_API fovea
