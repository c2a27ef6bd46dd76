#include "models/hub.h"

#include <curl/curl.h>
#include <glib.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <new>
#include <regex>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "graph/safetensors.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "model.safetensors";

std::string environment(const char* name, const std::string& otherwise = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

bool has_hash(const std::string& bytes, const std::string& sha256) {
  if (sha256.empty()) return true;
  const std::unique_ptr<gchar, decltype(&g_free)> actual(
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(bytes.data()),
                                  bytes.size()),
      &g_free);
  return lower_case(sha256) == actual.get();
}

std::size_t receive(char* data, std::size_t /*one*/, std::size_t length, void* body) {
  try {
    static_cast<std::string*>(body)->append(data, length);
    return length;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

std::string download(const std::string& url) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 &curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  std::string body;
  std::array<char, CURL_ERROR_SIZE> cause{};
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 60L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 300L);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  // The curl program reads this variable, but its library does not.
  if (const std::string bundle = environment("SSL_CERT_FILE"); !bundle.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_CAINFO, bundle.c_str());
  }
  if (curl_easy_perform(curl.get()) != CURLE_OK) throw Error(ErrorCode::unreadable, cause.data());
  return body;
}

std::string read_from_hub(const std::string& name, const std::string& sha256) {
  const fs::path cached = fs::path(environment("XDG_CACHE_HOME", environment("HOME") + "/.cache")) /
                          "fovea" / "hub" / name / kFileName;
  if (fs::exists(cached)) {
    std::string bytes = read_file(cached);
    if (has_hash(bytes, sha256)) return bytes;
  }

  std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  const std::string url = message(endpoint, '/', name, "/resolve/main/", kFileName);
  std::string bytes;
  try {
    bytes = download(url);
    if (!has_hash(bytes, sha256)) fail(ErrorCode::corrupt, "its SHA-256 is not ", sha256);
    decode_safetensors(bytes);  // A proxy's login page is not to be cached.
  } catch (const Error& error) {
    fail(error.code(), url, ": the download failed (", error.what(),
         "). Fetch the file by hand and save it as ", cached,
         ", or give its folder with --backbone.");
  }
  write_file(cached, bytes, Durability::machine);
  return bytes;
}

}  // namespace

std::string read_pretrained(const std::string& source, const std::string& sha256) {
  if (!fs::exists(source) && std::regex_match(source, std::regex(R"(\w[\w.-]*/\w[\w.-]*)"))) {
    return read_from_hub(source, sha256);
  }
  const fs::path file = fs::is_directory(source) ? fs::path(source) / kFileName : fs::path(source);
  std::string bytes = read_file(file);
  if (!has_hash(bytes, sha256)) {
    fail(ErrorCode::corrupt, file, ": its SHA-256 is not ", sha256,
         ". Fetch it again, or change the recipe's sha256 if these are the weights you mean.");
  }
  return bytes;
}

}  // namespace fovea
