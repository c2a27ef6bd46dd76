#include "server/access.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "common/strings.h"

namespace fovea::cli {
namespace {

// Without its port, or the brackets of an IPv6 address.
std::string host_name(const std::string& host) {
  return to_lower(host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                                        : host.substr(0, host.find(':')));
}

// Its time does not depend on where they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i]) ^
                  std::size_t{static_cast<unsigned char>(secret[i % secret.size()])};
  return difference == 0;
}

}  // namespace

Access::Access(AccessOptions options) : options_(std::move(options)) {
  for (std::string& host : options_.hosts) {
    if (host.empty() || host.find_first_of("/*") != std::string::npos)
      refuse_call('"' + host +
                  "\" is not a host's name. Give --allow-host one such as crops.example.com.");
    host = host_name(host);
  }
  for (std::string& origin : options_.origins) {
    if (origin.ends_with('/')) origin.pop_back();
    const std::size_t scheme_end = origin.find("://");
    if (origin != "*" && (scheme_end == std::string::npos ||
                          origin.find_first_of("/*", scheme_end + 3) != std::string::npos))
      refuse_call(
          '"' + origin +
          "\" is not an origin. Give --allow-origin one such as https://example.com, or *.");
    origin = to_lower(origin);
  }
}

void Access::listen(bool is_on_loopback) {
  is_on_loopback_ = is_on_loopback;
  if (is_on_loopback || !options_.token.empty() || options_.waives_token) return;
  refuse_call(
      "other machines can reach that address, so it needs a token. Give --token-file, set "
      "FOVEA_TOKEN, or let anyone in with --no-token.");
}

bool Access::is_listed_origin(const HttpRequest& request) const {
  return request.origin && (std::ranges::contains(options_.origins, *request.origin) ||
                            std::ranges::contains(options_.origins, "*"));
}

// Another site's page can reach a loopback port, directly or by pointing its own name at it. The
// first shows in Origin, and the second in Host. Any port will do, for a tunnel's sake.
std::string Access::why_forbidden(const HttpRequest& request) const {
  const std::string name = host_name(request.host);
  const bool is_known = is_loopback_name(name) || std::ranges::contains(options_.hosts, name);
  // A load balancer's probe names the server by its address.
  const bool checks_host =
      is_on_loopback_ || (!options_.hosts.empty() && request.path != "/v1/health");
  if (checks_host && !is_known)
    return "the request's Host is not this machine. Use the address that the server printed, or "
           "start it with --allow-host.";
  const bool checks_origin =
      is_on_loopback_ || !options_.origins.empty() || !options_.hosts.empty();
  if (checks_origin && request.origin && !is_listed_origin(request) &&
      *request.origin != "http://" + request.host && *request.origin != "https://" + request.host)
    return "the request's Origin is not this server. Start it with --allow-origin to let that page "
           "in.";
  return {};
}

bool Access::is_authorised(const HttpRequest& request) const {
  if (options_.token.empty()) return true;
  constexpr std::string_view kScheme = "bearer ";
  const std::string& given = request.authorization;
  return to_lower(given.substr(0, kScheme.size())) == kScheme &&
         is_same_secret(std::string_view(given).substr(kScheme.size()), options_.token);
}

void Access::add_cors_headers(const HttpRequest& request, HttpResponse& response) const {
  if (options_.origins.empty()) return;
  std::string& vary = response.headers["Vary"];
  vary += vary.empty() ? "Origin" : ", Origin";
  if (!is_listed_origin(request)) return;
  response.headers.insert({{"Access-Control-Allow-Origin", request.origin.value_or("")},
                           {"Access-Control-Expose-Headers", "*"}});
  if (request.method != "OPTIONS") return;
  response.headers.insert(
      {{"Access-Control-Allow-Headers", "Authorization, *"}, {"Access-Control-Max-Age", "7200"}});
}

std::string read_token(const std::string& file) {
  constexpr std::size_t kLongest = 4096;
  const char* variable = std::getenv("FOVEA_TOKEN");
  if (file.empty() && variable == nullptr) return {};
  std::string token = variable == nullptr ? "" : variable;
  if (!file.empty()) {
    token.resize(kLongest + 1);
    std::ifstream in(file, std::ios::binary);
    if (!in) refuse_call(file + ": the token cannot be read. Check the path.");
    token.resize(in.read(token.data(), std::ssize(token)).gcount());
  }
  if (token.starts_with("\xEF\xBB\xBF")) token.erase(0, 3);
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (token.empty() || token.size() > kLongest || !std::ranges::all_of(token, is_visible)) {
    refuse_call((file.empty() ? "FOVEA_TOKEN" : file) +
                ": is no token. Give one word of ASCII, such as `openssl rand -hex 24` prints.");
  }
  return token;
}

}  // namespace fovea::cli
