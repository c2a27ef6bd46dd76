// A journal is in JSON lines. Each is an array of a record's fields, and one that a kill cut short
// is no JSON. A picture gets one line before its files are written, and one after.
#include "pipeline/journal.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <ranges>
#include <system_error>
#include <tuple>
#include <unordered_set>

#include "base/fail.h"
#include "fovea/image.h"
#include "io/crc.h"
#include "io/json.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;
using Record = Journal::Record;
using Owners = std::unordered_map<std::uint64_t, std::shared_ptr<const Record>>;

auto tie_fields(Record& r) {
  return std::tie(r.family, r.time, r.naming, r.number, r.source, r.content, r.files, r.checksums,
                  r.stamp, r.result);
}

std::string encode(Record record) { return nlohmann::json(tie_fields(record)).dump() + '\n'; }

std::optional<Record> decode(const std::string& line) try {
  const nlohmann::json values = parse_json(line);
  Record record;
  std::size_t next = 0;
  std::apply([&](auto&... field) { (values.at(next++).get_to(field), ...); }, tie_fields(record));
  return record;
} catch (const std::exception&) {
  return std::nullopt;
}

// The same for a file's name and for every name that it may become: a.jpg, a, a~2 and a.jpg.png.
std::uint64_t hash_family(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  return crc64(name.substr(0, name.find_first_of(".~")));
}

std::uint64_t hash_naming(std::uint64_t source, std::string_view name) {
  return crc64(message(source, '/', name));
}

// Gives each file the latest record that lists it, and returns how many were read.
std::size_t read_records(const fs::path& file,
                         const std::function<bool(std::uint64_t family)>& is_wanted,
                         Owners& owners) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing)) return 0;
  std::size_t count = 0;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (!line.starts_with('[') || !is_wanted(std::strtoull(&line[1], nullptr, 10))) continue;
    std::optional<Record> decoded = decode(line);
    if (!decoded) continue;
    const auto record = std::make_shared<const Record>(std::move(*decoded));
    for (const std::uint64_t output : record->files) {
      std::shared_ptr<const Record>& owner = owners[output];
      if (!owner || record->time >= owner->time) owner = record;
    }
    ++count;
  }
  return count;
}

std::unordered_set<std::shared_ptr<const Record>> distinct_records(const Owners& owners) {
  const auto records = std::views::values(owners);
  return {records.begin(), records.end()};
}

void compact(const fs::path& file) {
  Owners owners;
  read_records(file, [](std::uint64_t) { return true; }, owners);
  std::string lines;
  for (const auto& record : distinct_records(owners)) lines += encode(*record);
  write_file(file, lines);
}

bool is_decodable(const fs::path& file) try {
  return !Image::open(file).rgb({1, 1}).values.empty();
} catch (const Error&) {
  return false;
}

}  // namespace

Journal::Journal(fs::path folder, std::span<const Input> inputs, std::optional<int> shard)
    : folder_(std::move(folder)),
      file_(folder_ / (shard ? message(kFileName, '-', *shard) : message(kFileName))) {
  if (folder_.empty()) return;
  std::unordered_set<std::uint64_t> families;
  for (const Input& input : inputs) families.insert(hash_family(input.name));
  const auto is_wanted = [&](std::uint64_t family) { return families.contains(family); };
  std::error_code missing;
  // It is compacted when most of it is dead, unless that would be much work beside this run's own.
  constexpr std::size_t kBytesAPicture = 10'000;
  const std::size_t records = read_records(file_, is_wanted, by_file_);
  is_worth_compacting_ = records > 2 * distinct_records(by_file_).size() &&
                         fs::file_size(file_, missing) < kBytesAPicture * inputs.size();
  for (const fs::path& other : fs::directory_iterator(folder_, missing)) {
    if (other != file_ && other.filename().string().starts_with(kFileName))
      read_records(other, is_wanted, by_file_);
  }

  for (const Shared& record : distinct_records(by_file_)) {
    Shared& naming = by_naming_[record->naming];
    if (!naming || record->time > naming->time) naming = record;
    const auto is_its_own = [&](std::uint64_t output) { return by_file_.at(output) == record; };
    if (!record->result.empty() && std::ranges::all_of(record->files, is_its_own))
      by_stamp_[record->stamp] = record;
  }
}

bool Journal::is_output(const fs::path& below_folder) const {
  return by_file_.contains(crc64(below_folder.native()));
}

std::optional<int> Journal::find_number(std::uint64_t source, const std::string& name) const {
  const auto found =
      by_naming_.empty() ? by_naming_.end() : by_naming_.find(hash_naming(source, name));
  return found == by_naming_.end() ? std::nullopt : std::optional(found->second->number);
}

const Record* Journal::find_finished(std::uint64_t stamp) const {
  const auto found = by_stamp_.find(stamp);
  return found == by_stamp_.end() ? nullptr : found->second.get();
}

// Compacting replaces the file, and would lose what another run goes on to append.
FolderLock Journal::begin_run() const {
  FolderLock lock(folder_);
  if (is_worth_compacting_ && lock.try_exclusive()) compact(file_);
  lock.share();
  return lock;
}

Record Journal::write_outputs(const Input& input, std::uint64_t content, const Files& files,
                              bool overwrite) {
  const std::size_t unnumbered = input.number > 1 ? input.name.rfind('~') : input.name.size();
  Record record{.family = hash_family(input.name),
                .naming = hash_naming(input.source, input.name.substr(0, unnumbered)),
                .number = input.number,
                .source = input.source,
                .content = content,
                .files = {},
                .checksums = {},
                .result = {}};
  for (const auto& [path, bytes] : files) {
    const auto found =
        by_file_.find(record.files.emplace_back(crc64(path.lexically_relative(folder_).native())));
    const Record* owner = found == by_file_.end() ? nullptr : found->second.get();
    const std::uint64_t checksum = record.checksums.emplace_back(crc64(bytes));
    std::error_code missing;
    const bool exists = fs::is_regular_file(path, missing);
    if (overwrite || (!exists && !fs::is_symlink(path, missing))) continue;
    const std::uint64_t present = record.checksums.emplace_back(exists ? file_crc64(path) : 0);
    if (present == checksum) continue;

    const fs::path& target = path;  // clang-tidy trips over a captured binding.
    const auto refuse = [&](const char* cause) {
      fail(ErrorCode::write_failed, input.file, ": its output would replace ", target, ", which ",
           cause, ". Choose another folder, or add ", option("overwrite"), ".");
    };
    if (owner == nullptr)
      refuse("no run into this folder is known to have written");
    else if (owner->source != input.source && owner->content != content)
      refuse("was made from another picture");
    // One that was cut off or damaged is nobody's work.
    else if (!std::ranges::contains(owner->checksums, present) && is_decodable(path))
      refuse("has been edited since it was written");
  }
  append(record);
  for (const auto& [path, bytes] : files) write_file(path, bytes);
  return record;
}

void Journal::append(Record record) {
  const std::scoped_lock lock(mutex_);
  if (!out_) out_.emplace(file_).append("\n");
  record.time =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  out_->append(encode(std::move(record)));
  out_->flush();
}

}  // namespace fovea
