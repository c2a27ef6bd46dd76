#include "fovea/error.h"

#include "base/fail.h"

namespace fovea {
namespace {

OptionSpeller option_speller = nullptr;

}  // namespace

void set_option_speller(OptionSpeller speller) { option_speller = speller; }

std::string option(std::string_view name) {
  return option_speller != nullptr ? option_speller(name) : std::string(name);
}

std::string_view to_string(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return "invalid_argument";
    case ErrorCode::not_found:
      return "not_found";
    case ErrorCode::unreadable:
      return "unreadable";
    case ErrorCode::unsupported_format:
      return "unsupported_format";
    case ErrorCode::corrupt:
      return "corrupt";
    case ErrorCode::too_large:
      return "too_large";
    case ErrorCode::write_failed:
      return "write_failed";
    case ErrorCode::disk_full:
      return "disk_full";
    case ErrorCode::busy:
      return "busy";
    case ErrorCode::internal:
      break;
  }
  return "internal";
}

}  // namespace fovea
