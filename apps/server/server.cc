#include "server/server.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/text.h"
#include "fovea/json.h"
#include "page_files.h"
#include "pipeline/supervisor.h"
#include "server/api.h"
#include "server/connections.h"
#include "server/outbox.h"

namespace fovea {
namespace {

using httplib::Request;
using httplib::Response;
using Status = httplib::StatusCode;

constexpr std::array kCommands = {"predict", "crop", "regions"};

// Beside the queue's: for slow uploads, the page and health checks, and for saying no. Any more
// wait.
constexpr int kSpareConnections = 512;

void refuse(Response& response, int status, const Error& error,
            const std::string& name = "upload") {
  response.status = status;
  if (error.code() == ErrorCode::busy) response.set_header("Retry-After", "1");
  response.set_content(json_line(BatchItem{{}, name, error}), "application/json");
}

int status_of(ErrorCode code) {
  if (code == ErrorCode::invalid_argument) return Status::BadRequest_400;
  if (code == ErrorCode::busy) return Status::ServiceUnavailable_503;
  if (code == ErrorCode::too_large) return Status::PayloadTooLarge_413;
  if (code == ErrorCode::unsupported_format) return Status::UnsupportedMediaType_415;
  return code == ErrorCode::corrupt ? Status::UnprocessableContent_422
                                    : Status::InternalServerError_500;
}

bool is_loopback(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24U == 127;
  if (inet_pton(AF_INET6, host.c_str(), &six) != 1) return lower_case(host) == "localhost";
  return IN6_IS_ADDR_LOOPBACK(&six) || (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == 127);
}

// Another site's page can reach a loopback port, directly or by pointing its own name at it. The
// first shows in Origin, and the second in Host. Any port will do, for a tunnel's sake.
bool is_foreign(const Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name =
      host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
  return !is_loopback(name) ||
         (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host);
}

// An upload to no command, which the library would take into memory before it said so.
bool is_stray(const Request& request) {
  const auto is_its = [&](const char* command) { return request.path == message("/v1/", command); };
  if (request.method == "POST") return std::ranges::none_of(kCommands, is_its);
  return httplib::detail::expect_content(request);
}

// In their order, which the library's own map of them loses.
std::vector<std::pair<std::string, std::string>> query_of(const Request& request) {
  std::vector<std::pair<std::string, std::string>> query;
  const std::size_t mark = request.target.find('?');
  if (mark == std::string::npos) return query;
  for (const std::string_view part :
       split(std::string_view(request.target).substr(mark + 1), "&")) {
    const std::size_t equals = std::min(part.find('='), part.size());
    const auto decoded = [](std::string_view text) {
      return httplib::decode_query_component(std::string(text));
    };
    if (!part.empty())
      query.emplace_back(decoded(part.substr(0, equals)),
                         decoded(part.substr(std::min(equals + 1, part.size()))));
  }
  return query;
}

// A part of a total that threads share, which is given back at the end.
class Claim {
 public:
  explicit Claim(std::atomic<std::uint64_t>& total) : total_(total) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { total_ -= own_; }

  std::uint64_t add(std::uint64_t amount) {  // Returns the new total.
    own_ += amount;
    return total_ += amount;
  }

 private:
  std::atomic<std::uint64_t>& total_;
  std::uint64_t own_ = 0;
};

}  // namespace

class Server::Impl {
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
        http_(std::chrono::seconds(60 + options.max_body_mb)) {
    configure();
    route();
    port_ = options.port == 0 ? http_.bind_to_any_port(options.host) : options.port;
    if (port_ < 0 || (options.port != 0 && !http_.bind_to_port(options.host, port_))) {
      fail(ErrorCode::invalid_argument, "cannot listen on ", options.host, " port ", options.port,
           ". If it is taken, give another with --port.");
    }
  }

  [[nodiscard]] std::string url() const {
    const bool is_v6 = options_.host.find(':') != std::string::npos;
    return message("http://", is_v6 ? '[' + options_.host + ']' : options_.host, ':', port_);
  }
  void run() { http_.listen_after_bind(); }

  void stop() {
    http_.wait_until_ready();
    http_.stop();
  }

 private:
  void configure() {
    http_.new_task_queue = [most = kSpareConnections + threads_ + options_.queue] {
      return new ConnectionThreads(most);
    };
    // The library's default would let a second server share the port.
    http_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_.set_tcp_nodelay(true);
    http_.set_keep_alive_timeout(2);
    http_.set_payload_max_length(most_bytes());
    http_.set_default_headers(
        {{"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-store"},
         {"Content-Security-Policy",
          "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"}});
    // By the address that was reached, so that no spelling of --host escapes the check.
    http_.set_pre_routing_handler([open = options_.host == "0.0.0.0" || options_.host == "::"](
                                      const Request& request, Response& response) {
      // RFC 9110 defines ranges for GET alone. The library has no setting for that.
      if (request.method != "GET") const_cast<Request&>(request).ranges.clear();
      if (!open && is_loopback(request.local_addr) && is_foreign(request)) {
        refuse(response, Status::Forbidden_403,
               {ErrorCode::invalid_argument,
                "the request's Host or Origin is not this machine. Use the address that the server "
                "printed."});
      } else if (is_stray(request)) {
        response.status = Status::NotFound_404;
      } else {
        return httplib::Server::HandlerResponse::Unhandled;
      }
      return httplib::Server::HandlerResponse::Handled;
    });
    http_.set_error_handler([](const Request&, Response& response) {
      if (!response.body.empty()) return;
      const ErrorCode code = response.status == Status::NotFound_404 ? ErrorCode::not_found
                                                                     : ErrorCode::invalid_argument;
      refuse(response, response.status,
             {code, message(httplib::status_message(response.status),
                            ". /openapi.json describes the API.")});
    });
  }

  void route() {
    for (const PageFile& file : kPageFiles) {
      http_.Get(file.name == "index.html" ? "/" : message('/', file.name),
                [&file](const Request&, Response& response) {
                  response.set_content(file.bytes.data(), file.bytes.size(),
                                       std::string(file.type));
                });
    }
    http_.Get("/v1/health", [this](const Request&, Response& response) {
      const bool is_healthy = supervisor_.is_healthy();
      if (!is_healthy) response.status = Status::ServiceUnavailable_503;
      response.set_content(is_healthy ? R"({"status":"ok"})" : R"({"status":"stalled"})",
                           "application/json");
    });
    http_.Get("/v1/models", [this](const Request&, Response& response) {
      response.set_content(json_line(api_.models()), "application/json");
    });
    for (const char* command : kCommands) {
      http_.Post(message("/v1/", command),
                 [this, command](const Request& request, Response& response,
                                 const httplib::ContentReader& read) {
                   take(command, request, response, read);
                 });
    }
  }

  [[nodiscard]] std::uint64_t most_bytes() const {
    return std::uint64_t{1 << 20} * options_.max_body_mb;
  }

  [[noreturn]] void fail_as_too_large() const {
    fail(ErrorCode::too_large, "the upload is over the limit of ", options_.max_body_mb,
         " MB. Send a smaller file, or raise --max-body-mb.");
  }

  // Bytes count as they arrive, so a slow upload keeps no other waiting.
  std::string body_of(const Request& request, const Response& response,
                      const httplib::ContentReader& read, Claim& held) const {
    if (request.is_multipart_form_data()) {
      fail(ErrorCode::invalid_argument,
           "the body is a form. Send the picture's own bytes, as curl --data-binary @FILE does.");
    }
    const std::uint64_t promised = request.get_header_value_u64("Content-Length");
    if (promised > most_bytes()) fail_as_too_large();
    std::string body;
    body.reserve(promised);
    bool has_room = true;
    const bool is_whole = read([&](const char* bytes, std::size_t count) {
      body.append(bytes, count);
      return has_room = held.add(count) <= std::max(most_bytes(), api_.budget().bytes() / 2);
    });
    if (response.status == Status::PayloadTooLarge_413) fail_as_too_large();
    if (!has_room) fail(ErrorCode::busy, "too many bytes are waiting. Try again in a second.");
    if (!is_whole) {
      fail(ErrorCode::invalid_argument,
           "the upload did not arrive whole, or in time. Send it again.");
    }
    return body;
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

  Answer answer_in_turn(const char* command, const Request& request, std::string body) {
    Claim place(queued_);
    if (std::cmp_greater(place.add(1), threads_ + options_.queue))
      fail(ErrorCode::busy, "the queue is full. Try again in a second.");
    Message parts = {{}, command};
    parts[0] = std::move(body);
    for (const auto& [key, value] : query_of(request)) parts.insert(parts.end(), {key, value});
    parts = supervisor_.run(parts, request.is_connection_closed);
    return {std::move(parts.at(0)), parts.at(1), parts.at(2)};
  }

  // The library holds a copy of it too, until it has been sent.
  void send(Answer answer, Response& response) {
    response.user_data.set("held", outbox_.hold(2 * answer.body.size()));
    if (!answer.note.empty()) response.set_header("Fovea-Note", answer.note);
    response.set_content(std::move(answer.body), answer.type);
  }

  void take(const char* command, const Request& request, Response& response,
            const httplib::ContentReader& read) {
    std::string name = "upload";
    try {
      name = Call(command, query_of(request)).name;
      Claim held(uploaded_bytes_);
      send(answer_in_turn(command, request, body_of(request, response, read, held)), response);
    } catch (const Error& error) {
      refuse(response, status_of(error.code()), error, name);
    } catch (const std::bad_alloc&) {
      refuse(response, Status::ServiceUnavailable_503,
             {ErrorCode::busy, "memory ran out. Try again, or with a smaller picture."}, name);
    } catch (const std::exception& error) {
      refuse(response, Status::InternalServerError_500, {ErrorCode::internal, error.what()}, name);
    }
  }

  ServeOptions options_;
  Api api_;
  int threads_;
  Supervisor supervisor_;
  Outbox outbox_;
  std::atomic<std::uint64_t> queued_ = 0;  // With those that are being answered.
  std::atomic<std::uint64_t> uploaded_bytes_ = 0;
  ConnectionServer http_;
  int port_ = 0;
};

Server::Server(const ServeOptions& options) : impl_(std::make_shared<Impl>(options)) {}

std::string Server::url() const { return impl_->url(); }

void Server::run() { impl_->run(); }

void Server::stop() { impl_->stop(); }

}  // namespace fovea
