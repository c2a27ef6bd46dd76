// A line is a hash of the name, the time, the stamp, the item and a full stop, with tabs between.
// One that a kill cut short lacks the full stop.

#include "predict/journal.h"

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/text.h"
#include "net/digest.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, x, y, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Crop, box, attention, object_position)

namespace {

constexpr std::string_view kFileName = ".fovea-journal";

std::string key_of(const std::string& text) { return sha256_of(text).substr(0, 24); }

}  // namespace

Journal::Journal(const std::filesystem::path& folder, Shard shard, bool resume)
    : file_(folder /
            (shard.count == 1 ? message(kFileName) : message(kFileName, '-', shard.index))) {
  if (!resume) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(kFileName)) read(entry.path());
  }
}

void Journal::read(const std::filesystem::path& file) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    const std::vector<std::string_view> parts = split(line, "\t");
    if (parts.size() != 5 || parts[4] != ".") continue;
    const std::int64_t time = std::strtoll(std::string(parts[1]).c_str(), nullptr, 10);
    Record& record = latest_[std::string(parts[0])];
    if (time >= record.time) record = {time, std::string(parts[2]), std::string(parts[3])};
  }
}

std::optional<Analysis> Journal::finished(const std::string& name, const std::string& stamp) const {
  const auto found = latest_.find(key_of(name));
  if (found == latest_.end() || found->second.stamp != key_of(stamp)) return std::nullopt;
  try {
    const nlohmann::json item = nlohmann::json::parse(found->second.item);
    return Analysis{item.at(0).get<Size>(), item.at(1).get<Point>(),
                    item.at(2).get<std::vector<Crop>>()};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void Journal::begin(const std::string& name) { append(name, "", ""); }

void Journal::finish(const std::string& name, const std::string& stamp, const Analysis& item) {
  append(name, key_of(stamp), nlohmann::json::array({item.size, item.focus, item.crops}).dump());
}

void Journal::append(const std::string& name, const std::string& stamp, const std::string& item) {
  const std::string key = key_of(name);
  const std::scoped_lock lock(mutex_);
  if (!out_) out_.emplace(file_).append("\n");
  const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch();
  out_->append(message(key, '\t', time.count(), '\t', stamp, '\t', item, "\t.\n"));
  out_->flush();
}

}  // namespace fovea
