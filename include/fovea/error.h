// The exception that the library throws, and its codes.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// Why something failed. The names are stable: `fovea predict --json` prints them.
enum class ErrorCode : std::uint8_t {
  invalid_argument,    // An option or a call that cannot be right.
  not_found,           // No such file, folder or model.
  unreadable,          // It exists, but the system will not let us read it.
  unsupported_format,  // Not a kind of file that fovea reads.
  corrupt,             // The right kind of file, but empty, cut off or damaged.
  too_large,           // Past a stated limit.
  write_failed,
  disk_full,
  internal,  // Out of memory, or a fault in fovea.
  busy,      // The server has no room for another request.
};

std::string_view to_string(ErrorCode code);

// What the library throws. The message gives the file, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

// A remedy may name an option, such as `max_megapixels`. It does so by the option's name in this
// API, unless the program has set a function that gives its own name, such as a command-line flag.
// Set it before any thread uses fovea.
using OptionSpeller = std::string (*)(std::string_view name);
void set_option_speller(OptionSpeller speller);

}  // namespace FOVEA_API fovea
