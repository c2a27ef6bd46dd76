#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "cli/command.h"

namespace fovea::cli {
namespace {

std::filesystem::path this_program() {
#ifdef __APPLE__
  std::string path(4096, '\0');
  auto size = static_cast<std::uint32_t>(path.size());
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.c_str());
#else
  return std::filesystem::canonical("/proc/self/exe");
#endif
}

}  // namespace

int run_trainer(char** arguments) {
  std::string trainer = this_program().replace_filename("fovea-train");
  arguments[0] = trainer.data();
  execv(trainer.c_str(), arguments);
  const std::string cause = std::strerror(errno);
  complain(trainer + ": cannot be run (" + cause +
           "). Training is a program of its own, because it needs LibTorch. Build it with `make "
           "trainer` in fovea's checkout.");
  return kWrongCall;
}

}  // namespace fovea::cli
