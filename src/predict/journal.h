#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/files.h"
#include "fovea/batch.h"

namespace fovea {

// What a run made of a picture, and from what.
struct Finished {
  Analysis analysis;  // Only the size, focus and crops are kept.
  FileFormat format = FileFormat::png;
  std::string stamp;         // Of the model, the options, and the picture's path, size and time.
  std::string outputs;       // Of their sizes and times.
  std::int64_t changed = 0;  // The picture's ctime, which no tool can put back.
  std::uint64_t crc = 0;     // Of its bytes.
};

// What the runs into one folder have done, so that another can resume. Each shard appends to a
// hidden file of its own, because appends from several machines can overwrite each other. A picture
// goes by the name of its outputs, and only the last run to touch that name counts.
class Journal {
 public:
  Journal(const std::filesystem::path& folder, Shard shard, bool resume, std::size_t pictures);

  // These know of earlier runs only when resuming.
  [[nodiscard]] std::optional<Finished> finished(const std::string& name) const;
  [[nodiscard]] bool died_over(const std::string& name) const;

  void begin(const std::string& name);  // Before the picture is opened.
  void finish(const std::string& name, const Finished& finished);
  void give_up(const std::string& name);

 private:
  struct Record {
    std::int64_t time = 0;
    std::string state;
  };

  std::size_t read(const std::filesystem::path& file);  // Returns its number of records.
  void append(const std::string& name, const std::string& state);

  std::filesystem::path file_;
  std::map<std::string, Record> latest_;  // By a hash of the name.
  std::mutex mutex_;
  std::optional<FileAppender> out_;
};

// Short, and different for different texts.
std::string stamp_of(const std::string& text);

}  // namespace fovea
