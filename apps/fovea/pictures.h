// The flags and the batch loop of predict, crop and regions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/command.h"
#include "fovea/batch.h"

namespace fovea::cli {

// What predict, crop and regions share.
struct PictureFlags {
  std::vector<std::string> inputs;
  std::string files_from;
  std::string shard = "0/1";
  bool resume = false;
  bool overwrite = false;
  bool keep_folders = false;
  std::string model;
  ImageOptions image;
  int memory_mb = 0;
  RunFlags run;

  void declare(CLI::App& command);
  void declare_naming(CLI::App& command);  // For a command that writes a file for each picture.
  [[nodiscard]] BatchOptions complete(BatchOptions options) const;  // With these flags.
  // Prints its error, its note, and its JSON or else `text`.
  void report(const BatchItem& item, const std::string& text) const;
  // Shows progress, errors and any JSON. `take` gets each picture that is done, and returns what to
  // print of it when there is no JSON. Returns the exit code.
  int process(BatchOptions options,
              const std::function<std::string(const BatchItem&)>& take = {}) const;
};

}  // namespace fovea::cli
