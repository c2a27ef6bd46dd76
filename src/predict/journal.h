#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/files.h"
#include "fovea/batch.h"

namespace fovea {

// What the runs into one folder have finished, so that another can resume. Each shard appends to a
// hidden file of its own, because appends from several machines can overwrite each other.
class Journal {
 public:
  Journal(const std::filesystem::path& folder, Shard shard, bool resume);

  // `name` is what a picture's outputs are called, and `stamp` changes with all that they depend
  // on. Nothing unless the last run to touch that name finished it. Only the size, focus and crops
  // are kept.
  [[nodiscard]] std::optional<Analysis> finished(const std::string& name,
                                                 const std::string& stamp) const;
  void begin(const std::string& name);  // Before any of its files is replaced.
  void finish(const std::string& name, const std::string& stamp, const Analysis& item);

 private:
  struct Record {
    std::int64_t time = 0;
    std::string stamp;
    std::string item;
  };
  void read(const std::filesystem::path& file);
  void append(const std::string& name, const std::string& stamp, const std::string& item);

  std::filesystem::path file_;
  std::map<std::string, Record> latest_;  // By a hash of the name.
  std::mutex mutex_;
  std::optional<FileAppender> out_;
};

}  // namespace fovea
