#include "server/server.h"

#include <page_files.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <format>
#include <utility>
#include "common/strings.h"
#include "fovea/json.h"
#include "fovea/machine.h"
#include "fovea/supervisor.h"
#include "server/access_log.h"
#include "server/api.h"
#include "server/claim.h"
#include "server/http.h"
#include "server/metrics.h"
#include "server/outbox.h"

namespace fovea::cli {
namespace {

// Beside the queue's: for slow uploads, the page and health checks, and for saying no.
constexpr int kSpareConnections = 512;

constexpr unsigned kUnauthorised = 401;
constexpr unsigned kForbidden = 403;
constexpr unsigned kUnavailable = 503;

unsigned http_status(ErrorCode code) {
  static const std::map<ErrorCode, unsigned> statuses = {
      {ErrorCode::invalid_argument, 400}, {ErrorCode::not_found, 404},
      {ErrorCode::too_large, 413},        {ErrorCode::unsupported_format, 415},
      {ErrorCode::corrupt, 422},          {ErrorCode::busy, kUnavailable}};
  return statuses.contains(code) ? statuses.at(code) : 500;
}

// Empty unless it is an upload to predict, crop or regions.
std::string find_command(const HttpRequest& request) {
  for (const std::string command : {"predict", "crop", "regions"}) {
    if (request.method == "POST" && request.path == "/v1/" + command) return command;
  }
  return {};
}

const PageFile* find_page_file(const std::string& path) {
  for (const PageFile& file : kPageFiles) {
    if (path == (file.name == "index.html" ? "/" : std::format("/{}", file.name))) return &file;
  }
  return nullptr;
}

std::string name_route(const std::string& path) {
  constexpr std::array kRoutes = {"/v1/predict", "/v1/crop",   "/v1/regions",
                                  "/v1/models",  "/v1/health", "/metrics"};
  return std::ranges::contains(kRoutes, path) ? path : "other";
}

}  // namespace

class Server::Impl : public HttpHandler {
 public:
  explicit Impl(const ServeOptions& options)
      : options_(options),
        access_(options.access),
        log_(options.access_log),
        api_(options),
        threads_(resolve_threads(options.threads)),
        supervisor_(threads_,
                    [this](Message request, const auto& reply) {
                      answer_in_worker(std::move(request), reply);
                    }),
        outbox_(api_.budget().bytes() / 2),
        http_(http_options(), *this) {
    access_.listen(http_.is_on_loopback());
  }

  [[nodiscard]] std::string url() const {
    const bool is_v6 = options_.host.contains(':');
    return std::format("http://{}:{}", is_v6 ? '[' + options_.host + ']' : options_.host,
                       http_.port());
  }
  void run() { http_.run(); }
  void stop() { http_.stop(); }

  std::optional<HttpResponse> screen(const HttpRequest& request) override {
    if (const std::string cause = access_.why_forbidden(request); !cause.empty())
      return deny(request, kForbidden, cause);
    if (request.method == "OPTIONS" && request.origin)
      return HttpResponse{"", "text/plain"};  // A preflight.
    const bool is_get = request.method == "GET" && !request.has_body;
    if (const PageFile* file = find_page_file(request.path); is_get && file != nullptr)
      return HttpResponse{std::string(file->bytes), std::string(file->type)};
    if (is_get && request.path == "/v1/health") return std::nullopt;
    if (!access_.is_authorised(request)) {
      HttpResponse response =
          deny(request, kUnauthorised,
               "the token is missing or wrong. Send the header Authorization: Bearer TOKEN.");
      response.headers["WWW-Authenticate"] = "Bearer";
      return response;
    }
    if (const std::string command = find_command(request); !command.empty()) {
      const Call checked(command, request.query);
      if (request.content_type.starts_with("multipart/form-data"))
        refuse_call(
            "the body is a form. Send the picture's own bytes, as curl --data-binary @FILE does.");
      return std::nullopt;
    }
    if (is_get && request.path == "/v1/models") return std::nullopt;
    if (is_get && request.path == "/metrics")
      return HttpResponse{metrics_.text(queued_, threads_ + options_.queue), Metrics::kMediaType};
    throw Error(ErrorCode::not_found, "Not Found. /openapi.json describes the API.");
  }

  HttpResponse answer(HttpRequest& request, const std::function<bool()>& has_client_gone) override {
    if (request.path == "/v1/models") return {json_line(api_.models())};
    if (request.path == "/v1/health") {
      if (supervisor_.is_healthy()) return {R"({"status":"ok","version":")" FOVEA_VERSION R"("})"};
      return {.body = R"({"status":"stalled","version":")" FOVEA_VERSION R"("})",
              .status = kUnavailable};
    }
    Answer answer = answer_in_turn(request, has_client_gone);
    HttpResponse response{
        .body = std::move(answer.body), .type = answer.type, .headers = answer.headers};
    response.held = outbox_.hold(response.body.size());
    return response;
  }

  HttpResponse refuse(const HttpRequest& request, const Error& error) override {
    BatchItem item{{}, "upload", error};
    for (const auto& [key, value] : request.query) {
      if (key == "name") item.image = value;
    }
    HttpResponse response{.body = json_line(item), .status = http_status(error.code())};
    if (error.code() == ErrorCode::busy) response.headers["Retry-After"] = "1";
    return response;
  }

  void finish(const HttpRequest& request, HttpResponse& response, double seconds) override {
    const std::string id = choose_request_id(request);
    response.headers["X-Request-Id"] = id;
    access_.add_cors_headers(request, response);
    metrics_.count(name_route(request.path), request, response, seconds);
    log_.write(request, response, id, seconds);
  }

 private:
  HttpResponse deny(const HttpRequest& request, unsigned status, const std::string& cause) {
    HttpResponse response = refuse(request, {ErrorCode::invalid_argument, cause});
    response.status = status;
    return response;
  }

  [[nodiscard]] HttpOptions http_options() const {
    return {
        .host = options_.host,
        .port = options_.port,
        .connections = kSpareConnections + threads_ + options_.queue,
        .max_body_mb = options_.max_body_mb,
        .most_body_bytes_together =
            std::max(std::uint64_t{1U << 20U} * options_.max_body_mb, api_.budget().bytes() / 2),
        .headers = {{"X-Content-Type-Options", "nosniff"},
                    {"Cache-Control", "no-store"},
                    {"Content-Security-Policy",
                     "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"}}};
  }

  // A request to the worker is the picture, the command, Accept, and the query's keys and values in
  // turn. Its reply is the body, its type, and the headers in the same way.
  void answer_in_worker(Message request, const std::function<void(const Message&)>& reply) {
    std::vector<std::pair<std::string, std::string>> query;
    for (std::size_t i = 3; i + 1 < request.size(); i += 2)
      query.emplace_back(request[i], request[i + 1]);
    Call call(request[1], query);
    call.accept = request[2];
    api_.answer(std::move(call), std::move(request[0]), [&](Answer answer) {
      Message parts = {{}, answer.type};
      for (const auto& [name, value] : answer.headers) parts.insert(parts.end(), {name, value});
      parts[0] = std::move(answer.body);
      reply(parts);
    });
  }

  Answer answer_in_turn(HttpRequest& request, const std::function<bool()>& has_client_gone) {
    Claim place(queued_);
    if (std::cmp_greater(place.add(1), threads_ + options_.queue))
      throw Error(ErrorCode::busy, "the queue is full. Try again in a second.");
    Message parts = {{}, find_command(request), request.accept};
    parts[0] = std::move(request.body);
    for (const auto& [key, value] : request.query) parts.insert(parts.end(), {key, value});
    parts = supervisor_.run(parts, has_client_gone);
    Answer answer{std::move(parts.at(0)), parts.at(1)};
    for (std::size_t i = 2; i + 1 < parts.size(); i += 2) answer.headers[parts[i]] = parts[i + 1];
    return answer;
  }

  ServeOptions options_;
  Access access_;
  AccessLog log_;
  Metrics metrics_;
  Api api_;
  int threads_;
  Supervisor supervisor_;
  Outbox outbox_;
  std::atomic<std::uint64_t> queued_ = 0;  // With those that are being answered.
  HttpServer http_;
};

Server::Server(const ServeOptions& options) : impl_(std::make_shared<Impl>(options)) {}

std::string Server::url() const { return impl_->url(); }

void Server::run() { impl_->run(); }

void Server::stop() { impl_->stop(); }

}  // namespace fovea::cli
