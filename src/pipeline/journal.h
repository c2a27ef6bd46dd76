// An output folder's log of what was written, and from what.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/files.h"
#include "pipeline/inputs.h"

namespace fovea {

// Which picture each file in an output folder was made from. That lets a run resume, and keeps it
// from replacing a file that is not its own. Paths are kept only as hashes, since the folder may be
// published. Each shard appends to a hidden file of its own, because appends from several machines
// can overwrite each other.
class Journal {
 public:
  static constexpr std::string_view kFileName = ".fovea-journal";  // A shard's ends with its index.

  struct Record {
    std::int64_t time = 0;
    // The unsigned numbers are CRC-64 hashes.
    std::uint64_t family = 0;  // Of the name's stem, so that a reader can skip other names.
    std::uint64_t naming = 0;  // Of the source, and of the name without its number.
    int number = 1;
    std::uint64_t source = 0;
    std::uint64_t content = 0;             // Of the source's bytes.
    std::vector<std::uint64_t> files;      // Of their paths below the folder.
    std::vector<std::uint64_t> checksums;  // Of their bytes, and of the bytes that they replace.
    // Once they are all written: a hash of all that they depend on, and JSON for resuming.
    std::uint64_t stamp = 0;
    std::string result;
  };

  // Reads what earlier runs recorded of outputs that may go by the names of `inputs`. It writes
  // nothing, and does not see later records, not even its own.
  Journal(std::filesystem::path folder, std::span<const Input> inputs,
          std::optional<int> shard = {});

  [[nodiscard]] bool is_output(const std::filesystem::path& below_folder) const;
  [[nodiscard]] std::optional<int> find_number(std::uint64_t source, const std::string& name) const;
  // Null if any of its files has been written again since.
  [[nodiscard]] const Record* find_finished(std::uint64_t stamp) const;

  // Call it once the folder exists, and hold the result while writing.
  [[nodiscard]] FolderLock begin_run() const;

  using Files = std::map<std::filesystem::path, std::string>;  // Their bytes, by their whole paths.
  // Throws Error, and writes none, if that would lose a file which was not made from this path or
  // this content, unless `overwrite`.
  Record write_outputs(const Input& input, std::uint64_t content, const Files& files,
                       bool overwrite);
  void append(Record record);

 private:
  using Shared = std::shared_ptr<const Record>;

  std::filesystem::path folder_;
  std::filesystem::path file_;
  std::unordered_map<std::uint64_t, Shared> by_file_;
  std::unordered_map<std::uint64_t, Shared> by_naming_;
  std::unordered_map<std::uint64_t, Shared> by_stamp_;
  bool is_worth_compacting_ = false;

  std::mutex mutex_;
  std::optional<FileAppender> out_;
};

}  // namespace fovea
