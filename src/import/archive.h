// Unpacks zip and tar archives, within limits.
#pragma once

#include <filesystem>
#include <string_view>

namespace fovea {

bool is_archive(const std::filesystem::path& file);  // By its name.

// What an archive holds beside its content: hidden files and folders, and __MACOSX.
bool is_metadata(const std::filesystem::path& name);

// Unpacks the ordinary files whose paths end in `ending` into `folder`. Nothing is written outside
// it.
void unpack(const std::filesystem::path& file, const std::filesystem::path& folder,
            std::string_view ending = {});

}  // namespace fovea
