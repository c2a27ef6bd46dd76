#include "server/server.h"

#include <page_files.h>
#include <algorithm>
#include <atomic>
#include <format>
#include <utility>
#include "common/strings.h"
#include "fovea/json.h"
#include "fovea/machine.h"
#include "fovea/supervisor.h"
#include "server/api.h"
#include "server/claim.h"
#include "server/http.h"
#include "server/outbox.h"

namespace fovea::cli {
namespace {

// Beside the queue's: for slow uploads, the page and health checks, and for saying no.
constexpr int kSpareConnections = 512;

constexpr unsigned kForbidden = 403;
constexpr unsigned kUnavailable = 503;

unsigned http_status(ErrorCode code) {
  static const std::map<ErrorCode, unsigned> statuses = {
      {ErrorCode::invalid_argument, 400}, {ErrorCode::not_found, 404},
      {ErrorCode::too_large, 413},        {ErrorCode::unsupported_format, 415},
      {ErrorCode::corrupt, 422},          {ErrorCode::busy, kUnavailable}};
  return statuses.contains(code) ? statuses.at(code) : 500;
}

// Another site's page can reach a loopback port, directly or by pointing its own name at it. The
// first shows in Origin, and the second in Host. Any port will do, for a tunnel's sake.
bool is_foreign(const HttpRequest& request) {
  const std::string& host = request.host;
  const std::string name =
      host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
  return !is_loopback_name(name) || (request.origin && *request.origin != "http://" + host);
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

}  // namespace

class Server::Impl : public HttpHandler {
 public:
  explicit Impl(const ServeOptions& options)
      : options_(options),
        api_(options),
        threads_(resolve_threads(options.threads)),
        supervisor_(threads_,
                    [this](Message request, const auto& reply) {
                      answer_in_worker(std::move(request), reply);
                    }),
        outbox_(api_.budget().bytes() / 2),
        http_(http_options(), *this) {}

  [[nodiscard]] std::string url() const {
    const bool is_v6 = options_.host.contains(':');
    return std::format("http://{}:{}", is_v6 ? '[' + options_.host + ']' : options_.host,
                       http_.port());
  }
  void run() { http_.run(); }
  void stop() { http_.stop(); }

  std::optional<HttpResponse> screen(const HttpRequest& request) override {
    // By the address that was reached, so that no spelling of --host escapes the check.
    const bool is_open = options_.host == "0.0.0.0" || options_.host == "::";
    if (!is_open && request.is_to_loopback && is_foreign(request)) {
      HttpResponse response = refuse(request, {ErrorCode::invalid_argument,
                                               "the request's Host or Origin is not this machine. "
                                               "Use the address that the server printed."});
      response.status = kForbidden;
      return response;
    }
    if (const std::string command = find_command(request); !command.empty()) {
      const Call checked(command, request.query);
      if (request.content_type.starts_with("multipart/form-data"))
        refuse_call(
            "the body is a form. Send the picture's own bytes, as curl --data-binary @FILE does.");
      return std::nullopt;
    }
    if (request.method == "GET" && !request.has_body) {
      if (const PageFile* file = find_page_file(request.path))
        return HttpResponse{std::string(file->bytes), std::string(file->type)};
      if (request.path == "/v1/health" || request.path == "/v1/models") return std::nullopt;
    }
    throw Error(ErrorCode::not_found, "Not Found. /openapi.json describes the API.");
  }

  HttpResponse answer(HttpRequest& request, const std::function<bool()>& has_client_gone) override {
    if (request.path == "/v1/models") return {json_line(api_.models())};
    if (request.path == "/v1/health") {
      if (supervisor_.is_healthy()) return {R"({"status":"ok"})"};
      return {.body = R"({"status":"stalled"})", .status = kUnavailable};
    }
    Answer answer = answer_in_turn(request, has_client_gone);
    HttpResponse response{std::move(answer.body), answer.type};
    response.held = outbox_.hold(response.body.size());
    if (!answer.note.empty()) response.headers["Fovea-Note"] = answer.note;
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

 private:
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

  // A request to the worker is the picture, the command, and the query's keys and values in turn.
  void answer_in_worker(Message request, const std::function<void(const Message&)>& reply) {
    std::vector<std::pair<std::string, std::string>> query;
    for (std::size_t i = 2; i + 1 < request.size(); i += 2)
      query.emplace_back(request[i], request[i + 1]);
    api_.answer(Call(request[1], query), std::move(request[0]), [&](Answer answer) {
      Message parts = {{}, answer.type, answer.note};
      parts[0] = std::move(answer.body);
      reply(parts);
    });
  }

  Answer answer_in_turn(HttpRequest& request, const std::function<bool()>& has_client_gone) {
    Claim place(queued_);
    if (std::cmp_greater(place.add(1), threads_ + options_.queue))
      throw Error(ErrorCode::busy, "the queue is full. Try again in a second.");
    Message parts = {{}, find_command(request)};
    parts[0] = std::move(request.body);
    for (const auto& [key, value] : request.query) parts.insert(parts.end(), {key, value});
    parts = supervisor_.run(parts, has_client_gone);
    return {std::move(parts.at(0)), parts.at(1), parts.at(2)};
  }

  ServeOptions options_;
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
