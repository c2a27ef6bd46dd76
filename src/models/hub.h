#pragma once

#include <string>

namespace fovea {

// The bytes of a pretrained model.safetensors. `source` is the file, a folder that holds it, or a
// name on the Hugging Face hub, which is downloaded once and cached. With a `sha256`, a file that
// has another hash is refused. Honours HF_ENDPOINT and XDG_CACHE_HOME.
std::string read_pretrained(const std::string& source, const std::string& sha256 = {});

}  // namespace fovea
