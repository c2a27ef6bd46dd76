// Downloads a public data set and imports it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "fovea/import.h"

namespace FOVEA_API fovea {

struct Download {
  std::string file;  // The name to save it under.
  std::string url;
  std::string md5;
  // For an archive that is packed anew on request: the end of the path, inside it, of the file that
  // `md5` is of.
  std::string member = {};
};

// The files of each data set, by its name.
using Catalogue = std::map<std::string, std::vector<Download>>;

Catalogue public_catalogue();
Catalogue read_catalogue(const std::filesystem::path& json_file);  // See docs/data.md.

struct FetchOptions {
  ImportOptions import;
  // `total` is 0 if the server does not say.
  std::function<void(const std::string& file, std::uint64_t bytes, std::uint64_t total)>
      on_progress = {};
};

// Downloads into FOLDER.download, checks the hashes, imports, and deletes the downloads. If a
// download breaks off, the next call carries on from there. Throws Error.
std::vector<ImportedSet> fetch_dataset(const std::string& name, const Catalogue& catalogue,
                                       const FetchOptions& options);

}  // namespace FOVEA_API fovea
