#include "base/machine.h"

#include <dlfcn.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#endif

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

#include "base/text.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// Nothing for a file that is missing, or says "max" or -1.
std::optional<double> number_in(const fs::path& file, int skipped_words = 0) {
  std::ifstream in(file);
  std::string word;
  for (int i = 0; i <= skipped_words; ++i) in >> word;
  const std::optional<double> number = parse_number(word);
  return number > 0 ? number : std::nullopt;
}

void tighten(std::optional<double>& limit, std::optional<double> to,
             std::optional<double> per = 1) {
  if (to && per) limit = std::min(limit.value_or(*to / *per), *to / *per);
}

void read_group(const fs::path& folder, ContainerLimits& limits) {
  tighten(limits.cores, number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1));
  tighten(limits.cores, number_in(folder / "cpu.cfs_quota_us"),
          number_in(folder / "cpu.cfs_period_us"));
  tighten(limits.bytes, number_in(folder / "memory.max"));
  tighten(limits.bytes, number_in(folder / "memory.high"));  // Past it, the group is throttled.
  tighten(limits.bytes, number_in(folder / "memory.limit_in_bytes"));
}

const ContainerLimits& own_container() {
  static const ContainerLimits limits = ContainerLimits::read();
  return limits;
}

}  // namespace

// A line is NUMBER:CONTROLLERS:PATH, with no controllers in version 2. A container may have its own
// group mounted at the top, and none of the path below it.
ContainerLimits ContainerLimits::read(const fs::path& root) {
  ContainerLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> parts = split(line, ":");
    if (parts.size() < 3) continue;
    for (const std::string_view controller : split(parts[1], ",")) {
      if (!controller.empty() && controller != "cpu" && controller != "memory") continue;
      fs::path folder = root / "sys/fs/cgroup" / controller;
      read_group(folder, limits);
      for (const fs::path& part : fs::path(line.substr(line.find(":/") + 2)))
        read_group(folder /= part, limits);
    }
  }
  return limits;
}

fs::path this_binary() {
  Dl_info info{};
#ifdef __linux__
  // For a program, dladdr gives only the name that it was called by.
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&number_in), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  return fs::weakly_canonical(*object->l_name != '\0' ? object->l_name : "/proc/self/exe");
#else
  dladdr(reinterpret_cast<void*>(&number_in), &info);
  return fs::weakly_canonical(info.dli_fname);
#endif
}

int usable_cores() {
  double cores = std::max(1U, std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::ceil(std::min(cores, own_container().cores.value_or(cores))));
}

std::uint64_t usable_memory() {
  const auto machine = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  return static_cast<std::uint64_t>(std::min(
      {machine, own_container().bytes.value_or(machine), static_cast<double>(addresses.rlim_cur)}));
}

}  // namespace fovea
