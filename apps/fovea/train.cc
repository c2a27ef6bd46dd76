#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "common/command.h"
#include "fovea/machine.h"

namespace fovea::cli {

int run_trainer(char** arguments) {
  std::string trainer = this_binary().parent_path().replace_filename("bin/fovea-train");
  arguments[0] = trainer.data();
  execv(trainer.c_str(), arguments);
  const std::string cause = std::strerror(errno);
  complain(trainer + ": cannot be run (" + cause +
           "). Training is a program of its own, because it needs LibTorch. Build it with `make "
           "trainer` in fovea's checkout.");
  return kWrongCall;
}

}  // namespace fovea::cli
