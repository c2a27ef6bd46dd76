#include "server/media.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <random>
#include <ranges>
#include <tuple>

#include "common/strings.h"

namespace fovea::cli {
namespace {

struct Match {
  double weight = 0;
  int specificity = 0;
  std::ptrdiff_t earliness = 0;

  auto operator<=>(const Match&) const = default;
};

// The most specific range that covers `type` decides (RFC 9110, 12.5.1).
Match find_match(std::string_view ranges, std::string_view type) {
  Match found;
  for (const auto [place, part] : std::views::enumerate(std::views::split(ranges, ','))) {
    const std::string_view range(part);
    const std::array<std::string_view, 3> covering = {"*/*", "image/*", type};
    const auto* own = std::ranges::find(covering, range.substr(0, range.find(';')));
    const auto specificity = static_cast<int>(own - covering.begin()) + 1;
    if (own == covering.end() || specificity <= found.specificity) continue;
    found = {1, specificity, -place};
    if (const std::size_t at = range.find(";q="); at != std::string_view::npos)
      std::from_chars(std::to_address(range.begin() + at + 3), std::to_address(range.end()),
                      found.weight);
  }
  return found.weight > 0 ? found : Match();
}

}  // namespace

FileFormat negotiate(const std::string& accept, std::span<const FileFormat> offers) {
  std::string ranges = to_lower(accept);
  std::erase_if(ranges, [](char c) { return c == ' ' || c == '\t'; });
  return *std::ranges::max_element(
      offers, {}, [&](FileFormat format) { return find_match(ranges, media_type_of(format)); });
}

Answer to_multipart(std::span<const Answer> parts) {
  const std::string boundary = random_hex();
  Answer whole{{}, "multipart/form-data; boundary=" + boundary};
  for (const Answer& part : parts) {
    whole.body += std::format("--{}\r\nContent-Type: {}\r\n", boundary, part.type);
    for (const auto& [name, value] : part.headers)
      whole.body += std::format("{}: {}\r\n", name, value);
    whole.body.append("\r\n").append(part.body).append("\r\n");
  }
  whole.body += std::format("--{}--\r\n", boundary);
  return whole;
}

std::string random_hex() {
  thread_local std::random_device source;
  return std::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

}  // namespace fovea::cli
