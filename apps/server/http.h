// An HTTP/1.1 server on Boost.Beast. One thread does all the reading and writing, so a slow client
// holds none. This header keeps Boost from the rest.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include "fovea/error.h"

namespace fovea::cli {

struct HttpRequest {
  std::string method;  // HEAD comes as GET.
  std::string path;
  std::vector<std::pair<std::string, std::string>> query;  // Decoded, and in its order.
  std::string host;
  std::optional<std::string> origin;
  std::string content_type;
  std::string accept;
  std::string authorization;
  std::string id;      // From X-Request-Id.
  std::string client;  // Its address.
  bool has_body = false;
  std::string body;
  std::size_t body_bytes = 0;  // It stays when the body is taken.
};

struct HttpResponse {
  std::string body;
  std::string type = "application/json";
  unsigned status = 200;
  std::map<std::string, std::string> headers = {};
  std::shared_ptr<void> held = {};  // Released once it has been sent.
};

class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // Sees the header alone, and may answer at once. It must not block.
  virtual std::optional<HttpResponse> screen(const HttpRequest& request) = 0;
  // Runs on a thread of its own, once the body has come.
  virtual HttpResponse answer(HttpRequest& request,
                              const std::function<bool()>& has_client_gone) = 0;
  // For an Error that those two throw, or that the request itself gives.
  virtual HttpResponse refuse(const HttpRequest& request, const Error& error) = 0;
  // Sees every response before it is sent, `seconds` after its request began. It must not block.
  virtual void finish(const HttpRequest& request, HttpResponse& response, double seconds) = 0;
};

struct HttpOptions {
  std::string host;
  int port = 0;         // 0 for any that is free.
  int connections = 0;  // Any more wait to be accepted.
  int max_body_mb = 0;
  std::uint64_t most_body_bytes_together = 0;  // Of those that are arriving or being answered.
  std::map<std::string, std::string> headers;  // For every response.
};

class HttpServer {
 public:
  HttpServer(HttpOptions options, HttpHandler& handler);  // Takes the port. Throws Error.
  ~HttpServer();

  [[nodiscard]] int port() const;
  [[nodiscard]] bool is_on_loopback() const;
  void run();   // Until stop(), and then until the requests that have begun are answered.
  void stop();  // From any thread.

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

bool is_loopback_name(const std::string& host);  // "localhost", or a loopback address.

}  // namespace fovea::cli
