#pragma once

#include <filesystem>
#include <string>

namespace fovea {

// For what can be fetched or computed again.
std::filesystem::path cache_folder();
std::filesystem::path cached_download(const std::string& name);

// The bytes of a pretrained model.safetensors. `source` is the file, a folder that holds it, or a
// name on the Hugging Face hub, which is downloaded once and cached. With a `sha256`, a file that
// has another hash is refused. Honours HF_ENDPOINT and XDG_CACHE_HOME.
std::string read_pretrained(const std::string& source, const std::string& sha256 = {});

}  // namespace fovea
