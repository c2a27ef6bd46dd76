// A line is a hash of the name, the time, the state and a full stop, with tabs between. One that a
// kill cut short lacks the full stop.
#include "predict/journal.h"

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "core/fail.h"
#include "core/json.h"
#include "core/text.h"
#include "net/digest.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, x, y, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Crop, box, attention, object_position)

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileName = ".fovea-journal";
constexpr const char* kBegun = "begun";

std::string line_of(const std::string& key, std::int64_t time, const std::string& state) {
  return message(key, '\t', time, '\t', state, "\t.\n");
}

}  // namespace

std::string stamp_of(const std::string& text) { return sha256_of(text).substr(0, 24); }

Journal::Journal(const fs::path& folder, Shard shard, bool resume, std::size_t pictures)
    : file_(folder /
            (shard.count == 1 ? message(kFileName) : message(kFileName, '-', shard.index))) {
  // A run adds two records for each picture. Old ones are dropped, unless that would be much work
  // beside this run's own.
  constexpr std::size_t kBytesAPicture = 10'000;
  std::error_code missing;
  if (resume || fs::file_size(file_, missing) < kBytesAPicture * pictures) {
    if (const std::size_t records = read(file_); records > 2 * latest_.size()) {
      std::string lines;
      for (const auto& [key, record] : latest_) lines += line_of(key, record.time, record.state);
      write_file(file_, lines);
    }
  }
  if (!resume) {
    latest_.clear();
    return;
  }
  for (const fs::path& other : fs::directory_iterator(folder)) {
    if (other.filename().string().starts_with(kFileName) && other != file_) read(other);
  }
}

std::size_t Journal::read(const fs::path& file) {
  std::size_t records = 0;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    const std::vector<std::string_view> parts = split(line, "\t");
    if (parts.size() != 4 || parts[3] != ".") continue;
    const std::int64_t time = std::strtoll(std::string(parts[1]).c_str(), nullptr, 10);
    Record& record = latest_[std::string(parts[0])];
    if (time >= record.time) record = {time, std::string(parts[2])};
    ++records;
  }
  return records;
}

std::optional<Finished> Journal::finished(const std::string& name) const {
  const auto found = latest_.find(stamp_of(name));
  if (found == latest_.end()) return std::nullopt;
  try {
    const nlohmann::json state = parse_json(found->second.state);
    return Finished{{state.at(0), state.at(1), state.at(2)},
                    parse_file_format(state.at(3).get<std::string>()),
                    state.at(4),
                    state.at(5),
                    state.at(6),
                    state.at(7)};
  } catch (const std::exception&) {  // It is another state, or damaged.
    return std::nullopt;
  }
}

bool Journal::died_over(const std::string& name) const {
  const auto found = latest_.find(stamp_of(name));
  return found != latest_.end() && found->second.state == kBegun;
}

void Journal::begin(const std::string& name) { append(name, kBegun); }
void Journal::give_up(const std::string& name) { append(name, "failed"); }

void Journal::finish(const std::string& name, const Finished& finished) {
  const auto& [analysis, format, stamp, outputs, changed, crc] = finished;
  append(name, nlohmann::json::array({analysis.size, analysis.focus, analysis.crops,
                                      extension_of(format), stamp, outputs, changed, crc})
                   .dump());
}

void Journal::append(const std::string& name, const std::string& state) {
  const std::string key = stamp_of(name);
  const std::scoped_lock lock(mutex_);
  if (!out_) out_.emplace(file_).append("\n");
  const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch();
  out_->append(line_of(key, time.count(), state));
  out_->flush();
}

}  // namespace fovea
