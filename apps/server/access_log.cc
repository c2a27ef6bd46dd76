#include "server/access_log.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <system_error>
#include <tuple>

#include "common/strings.h"
#include "server/media.h"

namespace fovea::cli {

std::string choose_request_id(const HttpRequest& request) {
  constexpr std::size_t kLongest = 128;
  const auto is_plain = [](char c) {
    return std::isalnum(c, std::locale::classic()) || std::string_view("-_.:=+/").contains(c);
  };
  const std::string& own = request.id;
  return !own.empty() && own.size() <= kLongest && std::ranges::all_of(own, is_plain)
             ? own
             : random_hex();
}

AccessLog::AccessLog(const std::string& file) {
  if (file.empty()) return;
  if (file == "-") {
    file_ = {stdout, [](std::FILE*) {}};
    return;
  }
  std::FILE* opened = std::fopen(file.c_str(), "ae");
  if (opened == nullptr) {
    refuse_call(std::format("{}: the log cannot be written ({}). Give another path.", file,
                            std::generic_category().message(errno)));
  }
  file_ = {opened, [](std::FILE* own) { std::ignore = std::fclose(own); }};
}

// A full disk loses lines, and does not stop the service.
void AccessLog::write(const HttpRequest& request, const HttpResponse& response,
                      const std::string& id, double seconds) {
  if (!file_) return;
  using Json = nlohmann::ordered_json;
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const Json entry = {{"time", std::format("{:%FT%TZ}", now)},
                      {"id", id},
                      {"client", request.client},
                      {"method", request.method},
                      {"path", request.path},
                      {"status", response.status},
                      {"ms", std::round(1e4 * seconds) / 10},
                      {"bytes_in", request.body_bytes},
                      {"bytes_out", response.body.size()}};
  const std::string line = entry.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
  std::ignore = std::fputs(line.c_str(), file_.get());
  std::ignore = std::fflush(file_.get());
}

}  // namespace fovea::cli
