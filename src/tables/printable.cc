#include "fovea/printable.h"

#include <format>
#include "tables/text_file.h"

namespace fovea {

std::string printable(const std::string& text) {
  const bool is_text = is_utf8(text);
  std::string out;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    out += byte < 0x20 || byte == 0x7F || (byte > 0x7F && !is_text) ? std::format("\\x{:02x}", byte)
                                                                    : std::string(1, c);
  }
  return out;
}

}  // namespace fovea
