// A name is .fovea-MACHINE-PID-RUN-COUNT.part. RUN is random, because a container that is started
// again gives out the same PID.
#include "io/partial.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <random>
#include <set>
#include <string>
#include <system_error>

#include "base/fail.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

struct Registry {
  std::string machine = this_machine();
  unsigned run = std::random_device()();
  std::shared_mutex going_on;
  std::mutex mutex;  // For these two.
  std::uint64_t count = 0;
  std::set<const Partial*> live;

  // Whatever shares its PIDs.
  static std::string this_machine() {
    std::string host(256, '\0');
    gethostname(host.data(), host.size() - 1);
    std::error_code not_linux;
    std::string space = fs::read_symlink("/proc/self/ns/pid", not_linux);
    std::erase_if(space, [](char c) { return c < '0' || c > '9'; });
    return message(".fovea-", host.substr(0, host.find('\0')), '-', space, '-');
  }

  [[nodiscard]] std::string process() const { return message(machine, getpid(), '-', run, '-'); }
};

// Never destroyed, since a signal may come while the process exits.
Registry& registry() {
  static Registry& one = *new Registry();
  return one;
}

// The worker of a run that was killed stays a zombie where nothing reaps orphans, as in a
// container.
bool has_ended(pid_t pid) {
  if (kill(pid, 0) != 0 && errno == ESRCH) return true;
  std::string status;
  std::getline(std::ifstream(message("/proc/", pid, "/stat")), status);
  return status.find(") Z ") != std::string::npos;
}

bool is_abandoned(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (name.starts_with(registry().process())) return false;
  if (const std::string& machine = registry().machine; name.starts_with(machine)) {
    const auto pid = static_cast<pid_t>(std::strtol(&name[machine.size()], nullptr, 10));
    return pid == getpid() || has_ended(pid);
  }
  std::error_code gone;
  const fs::file_time_type yesterday = fs::file_time_type::clock::now() - std::chrono::days(1);
  return entry.is_regular_file(gone) && entry.last_write_time(gone) < yesterday && !gone;
}

}  // namespace

Partial::Partial(const fs::path& folder) {
  const auto kept = keep_partials();
  const std::scoped_lock lock(registry().mutex);
  path_ = folder / message(registry().process(), registry().count++, ".part");
  registry().live.insert(this);
}

Partial::~Partial() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  const auto kept = keep_partials();
  const std::scoped_lock lock(registry().mutex);
  registry().live.erase(this);
}

bool is_partial(const fs::path& path) {
  return path.filename().string().starts_with(".fovea-") && path.extension() == ".part";
}

bool sweep_partials(const fs::path& folder) {
  bool found = false;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (!is_partial(entry) || !is_abandoned(entry)) continue;
    fs::remove_all(entry, ignored);
    found = true;
  }
  return found;
}

void abandon_partials() {
  registry().going_on.lock();
  for (const Partial* partial : registry().live) {
    std::error_code ignored;
    fs::remove_all(partial->path(), ignored);
  }
}

std::shared_lock<std::shared_mutex> keep_partials() {
  return std::shared_lock(registry().going_on);
}

}  // namespace fovea
