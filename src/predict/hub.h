// Pretrained backbones, from the Hugging Face hub or from disk.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/files.h"
#include "model/input_stage.h"

namespace fovea {

// For what can be fetched or computed again.
std::filesystem::path cache_folder();

// Of a name on the Hugging Face hub.
bool is_known_backbone(const std::string& name);  // Then its commit is pinned.
bool is_downloaded(const std::string& name);

// The path, spelt so that it is not taken for such a name even if it does not exist.
std::string as_local_path(const std::string& path);

// The bytes of a pretrained model.safetensors. `source` is the file, a folder that holds it, or a
// name on the hub, which is downloaded once and cached. With a `sha256`, a file that has another
// hash is refused.
FileBytes read_pretrained(const std::string& source, const std::string& sha256 = {});

// What those weights were trained with, by timm's config.json or Transformers'
// preprocessor_config.json beside them. Nothing if they have neither. Throws Error.
std::optional<Normalisation> read_normalisation(const std::string& source);

}  // namespace fovea
