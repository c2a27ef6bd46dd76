// A decoder that hangs or crashes takes its process with it, so a picture that may have done that
// is tried in another, by the unlisted command `fovea vet`.
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <memory>
#include <tuple>

#include "cli/pictures.h"
#include "core/fail.h"
#include "core/machine.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS declares it nowhere.

namespace fovea::cli {
namespace {

constexpr unsigned kSeconds = 20;  // And one more for each megapixel.

struct Flags {
  std::string picture;
  ImageOptions image;
};

int decode(const Flags& flags) {
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  try {
    alarm(kSeconds);
    const Image image = Image::open(flags.picture, flags.image);
    alarm(kSeconds + image.size().area() / 1'000'000);
    std::ignore = image.rgb({256, 256});
  } catch (const Error&) {  // The run that asked will meet the same, and say so.
    return kSomeFailed;
  }
  return kAllDone;
}

}  // namespace

Action declare_vet(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  command.add_option("PICTURE", flags->picture)->required();
  declare_limit(command, flags->image);
  return [flags] { return decode(*flags); };
}

void vet(const std::filesystem::path& picture, const ImageOptions& options) {
  std::array<std::string, 4> words = {this_binary(), "vet", std::filesystem::absolute(picture),
                                      message("--max-megapixels=", options.max_megapixels)};
  std::array<char*, 5> arguments{};
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  if (const int error =
          posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ)) {
    fail(ErrorCode::internal,
         "an earlier run stopped here, and no process can be started to try it (",
         std::strerror(error), "). Resume again.");
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (!WIFSIGNALED(status)) return;
  const int ending = WTERMSIG(status);
  fail(ErrorCode::corrupt, "it ",
       ending == SIGALRM ? "hangs the decoder"
                         : message("kills the decoder (", strsignal(ending), ')'),
       ", and stopped an earlier run. Save it again with another program.");
}

}  // namespace fovea::cli
