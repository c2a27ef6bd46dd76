#include "base/machine.h"

#include <map>

#include <fstream>
#include "testing/helpers.h"

namespace fovea {
namespace {

void write_file(const std::filesystem::path& file, const std::string& text) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file) << text;
}

ContainerLimits limits_of(const std::string& groups,
                          const std::map<std::string, std::string>& files) {
  const test::Scratch root;
  write_file(root / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write_file(root / ("sys/fs/cgroup/" + name), text);
  return ContainerLimits::read(root.path());
}

TEST(Container, TheTightestGroupOnTheWayDownCounts) {
  const ContainerLimits limits =
      limits_of("0::/pod/job:1\n", {{"pod/cpu.max", "150000 100000\n"},
                                    {"pod/memory.max", "max\n"},
                                    {"pod/job:1/cpu.max", "max 100000\n"},
                                    {"pod/job:1/memory.max", "5000\n"},
                                    {"other/cpu.max", "1 100000\n"}});
  EXPECT_EQ(limits.cores, 1.5);
  EXPECT_EQ(limits.bytes, 5000);
}

TEST(Container, MemoryHighCountsToo) {
  EXPECT_EQ(limits_of("0::/\n", {{"memory.max", "5000\n"}, {"memory.high", "4000\n"}}).bytes, 4000);
}

TEST(Container, Version1MayHaveItsOwnGroupAtTheTop) {
  const ContainerLimits limits =
      limits_of("4:memory:/docker/f00\n2:cpu,cpuacct:/docker/f00\n1:name=systemd:/\n",
                {{"cpu/cpu.cfs_quota_us", "100000\n"},
                 {"cpu/cpu.cfs_period_us", "50000\n"},
                 {"memory/memory.limit_in_bytes", "7000\n"}});
  EXPECT_EQ(limits.cores, 2);
  EXPECT_EQ(limits.bytes, 7000);
}

TEST(Container, NoQuotaIsNoLimit) {
  const ContainerLimits limits = limits_of(
      "1:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}});
  EXPECT_FALSE(limits.cores || limits.bytes);
}

}  // namespace
}  // namespace fovea
