#include "net/transfer.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>
#include <new>
#include <set>

#include "base/fail.h"
#include "base/machine.h"
#include "base/text.h"
#include "io/files.h"
#include "net/curl_module.h"

namespace fovea {
namespace {

struct Session {
  CURL* curl;
  const Receiver* receive;
  std::exception_ptr failure = {};
  Headers headers = {};
};

// An exception must not pass through libcurl.
std::size_t on_bytes(char* data, std::size_t /*one*/, std::size_t length, void* context) {
  Session& session = *static_cast<Session*>(context);
  try {
    curl_off_t remaining = 0;
    libcurl().curl_easy_getinfo(session.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &remaining);
    (*session.receive)({data, length}, std::max<curl_off_t>(remaining, 0));
    return length;
  } catch (...) {
    session.failure = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

std::size_t on_header(char* data, std::size_t /*one*/, std::size_t length, void* context) noexcept {
  std::string_view line(data, length);
  line = line.substr(0, line.find_first_of("\r\n"));
  if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<Session*>(context)->headers.emplace(lower_case(std::string(line.substr(0, colon))),
                                                    trim(line.substr(colon + 1)));
  }
  return length;
}

// A libcurl that is bundled knows only where they were when it was built. The system's come first,
// since they have a company's own. Empty if there are none.
std::filesystem::path find_certificates() {
  for (const std::filesystem::path& file : std::to_array<std::filesystem::path>(
           {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
            "/etc/ssl/ca-bundle.pem", this_binary().parent_path() / "fovea/cacert.pem"})) {
    if (std::error_code forbidden; std::filesystem::exists(file, forbidden)) return file;
  }
  return {};
}

// libcurl reads none of these variables itself. Each tool has its own, so all that are set count.
void trust_named_certificates(CURL* curl) {
  std::set<std::string> files;
  std::string bundle;
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    const std::string file = environment(variable);
    if (file.empty() || !files.insert(file).second) continue;
    try {
      bundle += read_file(file, limits::kSettings) + '\n';
    } catch (const Error& error) {
      fail(ErrorCode::unreadable, variable, " names ", error.what());
    }
  }
  curl_blob blob{bundle.data(), bundle.size(), CURL_BLOB_COPY};
  if (!bundle.empty()) {
    libcurl().curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
  } else if (const std::filesystem::path own = find_certificates(); !own.empty()) {
    libcurl().curl_easy_setopt(curl, CURLOPT_CAINFO, own.c_str());
  }
  if (const std::string folder = environment("SSL_CERT_DIR"); !folder.empty())
    libcurl().curl_easy_setopt(curl, CURLOPT_CAPATH, folder.c_str());
}

// The hub's limits come in a header like `RateLimit: "api";r=0;t=55`, where t is the wait.
std::chrono::seconds parse_retry_after(CURL* curl, long status) {
  curl_off_t seconds = 0;
  libcurl().curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  curl_header* limit = nullptr;
  if (seconds == 0 && status == 429 &&
      libcurl().curl_easy_header(curl, "RateLimit", 0, CURLH_HEADER, -1, &limit) == CURLHE_OK) {
    if (const char* wait = std::strstr(limit->value, ";t="))
      seconds = std::strtol(wait + 3, nullptr, 10);
  }
  return std::chrono::seconds(seconds);
}

[[noreturn]] void fail_by_result(CURL* curl, CURLcode result, const std::string& cause) {
  long status = 0;
  libcurl().curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  constexpr std::array kBroken = {CURLE_PARTIAL_FILE, CURLE_RECV_ERROR, CURLE_SEND_ERROR,
                                  CURLE_GOT_NOTHING,  CURLE_HTTP2,      CURLE_HTTP2_STREAM};
  const bool has_stalled = result == CURLE_OPERATION_TIMEDOUT && status != 0;
  if (status == 408 || status == 429 || status >= 500 || has_stalled ||
      std::ranges::contains(kBroken, result))
    throw TransientError(cause, parse_retry_after(curl, status));
  throw Error(status == 404 ? ErrorCode::not_found : ErrorCode::unreadable, cause);
}

}  // namespace

std::string environment(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::optional<Headers> transfer(const Address& address, std::uint64_t from,
                                const Receiver& receive) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(libcurl().curl_easy_init(),
                                                                 libcurl().curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  Session session{curl.get(), &receive};
  std::array<char, CURL_ERROR_SIZE> cause{};
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_URL, address.url.c_str());
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 60L);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 300L);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(from));
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, on_bytes);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &session);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_HEADERFUNCTION, on_header);
  libcurl().curl_easy_setopt(curl.get(), CURLOPT_HEADERDATA, &session);
  if (!address.bearer_token.empty()) {
    libcurl().curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    libcurl().curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, address.bearer_token.c_str());
  }
  trust_named_certificates(curl.get());
  const CURLcode result = libcurl().curl_easy_perform(curl.get());
  if (session.failure) std::rethrow_exception(session.failure);
  if (result == CURLE_RANGE_ERROR) return std::nullopt;
  if (result != CURLE_OK) fail_by_result(curl.get(), result, cause.data());
  return session.headers;
}

}  // namespace fovea
