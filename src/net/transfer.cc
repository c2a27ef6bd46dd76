#include "net/transfer.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <memory>
#include <new>

#include "fovea/error.h"

namespace fovea {
namespace {

struct Session {
  CURL* curl;
  const Receiver* receive;
  std::exception_ptr failure = {};
};

// An exception must not pass through libcurl.
std::size_t on_bytes(char* data, std::size_t /*one*/, std::size_t length, void* context) {
  Session& session = *static_cast<Session*>(context);
  try {
    curl_off_t remaining = 0;
    curl_easy_getinfo(session.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &remaining);
    (*session.receive)({data, length}, std::max<curl_off_t>(remaining, 0));
    return length;
  } catch (...) {
    session.failure = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

}  // namespace

std::string environment(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

bool transfer(const std::string& url, std::uint64_t from, const Receiver& receive) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 &curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  Session session{curl.get(), &receive};
  std::array<char, CURL_ERROR_SIZE> cause{};
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 60L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 300L);
  curl_easy_setopt(curl.get(), CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(from));
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &session);
  // The curl program reads this variable, but its library does not.
  if (const std::string bundle = environment("SSL_CERT_FILE"); !bundle.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_CAINFO, bundle.c_str());
  }
  const CURLcode result = curl_easy_perform(curl.get());
  if (session.failure) std::rethrow_exception(session.failure);
  if (result == CURLE_RANGE_ERROR) return false;
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (result != CURLE_OK)
    throw Error(status == 404 ? ErrorCode::not_found : ErrorCode::unreadable, cause.data());
  return true;
}

}  // namespace fovea
