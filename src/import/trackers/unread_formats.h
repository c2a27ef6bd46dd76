// Exports that fovea recognises and cannot read. These throw Error for one, with unsupported_format
// and what to do instead.
#pragma once

#include <filesystem>

#include "import/source.h"
#include "tables/text_file.h"

namespace fovea {

void refuse_unread_layout(const Sources& files);
void refuse_unread_binary(const std::filesystem::path& file);
void refuse_unread_text(const TextFile& file);

// Whether a file in a folder is worth reading, or refusing, as an export.
bool may_be_export(const std::filesystem::path& file);

}  // namespace fovea
