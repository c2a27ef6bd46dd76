#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "models/input_stage.h"

namespace fovea {

// For what can be fetched or computed again.
std::filesystem::path cache_folder();
std::filesystem::path cached_download(const std::string& name);

// The bytes of a pretrained model.safetensors. `source` is the file, a folder that holds it, or a
// name on the Hugging Face hub, which is downloaded once and cached. With a `sha256`, a file that
// has another hash is refused. Honours HF_ENDPOINT and XDG_CACHE_HOME.
std::string read_pretrained(const std::string& source, const std::string& sha256 = {});

// What those weights were trained with, by timm's config.json or Transformers'
// preprocessor_config.json beside them. Nothing if they have neither. Throws Error.
std::optional<Normalisation> read_normalisation(const std::string& source);

}  // namespace fovea
