#include "serve/server.h"

#include <httplib.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <semaphore>
#include <utility>

#include "core/fail.h"
#include "core/parallel.h"
#include "core/text.h"
#include "fovea/json.h"
#include "page_files.h"
#include "serve/api.h"

namespace fovea {
namespace {

using httplib::Request;
using httplib::Response;
using Status = httplib::StatusCode;

// For the page, for health checks, and for saying no.
constexpr std::size_t kSpareConnections = 16;

void refuse(Response& response, int status, const Error& error,
            const std::string& name = "upload") {
  response.status = status;
  response.set_content(json_line(BatchItem{{}, name, error}), "application/json");
}

int status_of(ErrorCode code) {
  if (code == ErrorCode::invalid_argument) return Status::BadRequest_400;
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

// Holds one of a semaphore's places, which has been taken, until it ends.
using Place =
    std::unique_ptr<std::counting_semaphore<>,
                    decltype([](std::counting_semaphore<>* places) { places->release(); })>;

}  // namespace

class Server::Impl {
 public:
  explicit Impl(const ServeOptions& options)
      : options_(options),
        api_(options),
        workers_(resolve_threads(options.threads)),
        admitted_(workers_ + options.queue),
        working_(workers_) {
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
  httplib::Server& http() { return http_; }

 private:
  void configure() {
    const std::size_t connections = workers_ + options_.queue + kSpareConnections;
    http_.new_task_queue = [connections] {
      return new httplib::ThreadPool(connections, connections, 8 * connections);
    };
    // The library's default would let a second server share the port.
    http_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_.set_tcp_nodelay(true);
    http_.set_keep_alive_timeout(2);
    http_.set_read_timeout(20);
    http_.set_payload_max_length(static_cast<std::size_t>(options_.max_body_mb) << 20U);
    http_.set_default_headers(
        {{"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-store"},
         {"Content-Security-Policy",
          "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"}});
    // By the address that was reached, so that no spelling of --host escapes the check.
    http_.set_pre_routing_handler([open = options_.host == "0.0.0.0" || options_.host == "::"](
                                      const Request& request, Response& response) {
      if (open || !is_loopback(request.local_addr) || !is_foreign(request))
        return httplib::Server::HandlerResponse::Unhandled;
      refuse(response, Status::Forbidden_403,
             {ErrorCode::invalid_argument,
              "the request's Host or Origin is not this machine. Use the address that the server "
              "printed."});
      return httplib::Server::HandlerResponse::Handled;
    });
    http_.set_error_handler([this](const Request&, Response& response) {
      if (!response.body.empty()) return;
      if (response.status == Status::PayloadTooLarge_413) {
        refuse(
            response, response.status,
            {ErrorCode::too_large, message("the upload is over the limit of ", options_.max_body_mb,
                                           " MB. Send a smaller file, or raise --max-body-mb.")});
        return;
      }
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
    http_.Get("/v1/health", [](const Request&, Response& response) {
      response.set_content(R"({"status":"ok"})", "application/json");
    });
    http_.Get("/v1/models", [this](const Request&, Response& response) {
      response.set_content(json_line(api_.models()), "application/json");
    });
    for (const char* command : {"predict", "crop", "regions"}) {
      http_.Post(message("/v1/", command),
                 [this, command](const Request& request, Response& response,
                                 const httplib::ContentReader& read) {
                   take(command, request, response, read);
                 });
    }
  }

  // A body that is not to be kept is still read, or the client might not see the answer.
  static std::string body_of(const Request& request, const httplib::ContentReader& read,
                             bool keep) {
    if (request.is_multipart_form_data()) {
      read([](const httplib::FormData&) { return true; },
           [](const char*, std::size_t) { return true; });
      fail(ErrorCode::invalid_argument,
           "the body is a form. Send the picture's own bytes, as curl --data-binary @FILE does.");
    }
    std::string body;
    const bool is_whole = read([&](const char* bytes, std::size_t count) {
      if (keep) body.append(bytes, count);
      return true;
    });
    if (!is_whole)
      fail(ErrorCode::invalid_argument, "the upload did not arrive whole. Send it again.");
    return body;
  }

  void take(const char* command, const Request& request, Response& response,
            const httplib::ContentReader& read) {
    std::string name = "upload";
    try {
      const Place admitted(admitted_.try_acquire() ? &admitted_ : nullptr);
      std::string body = body_of(request, read, admitted != nullptr);
      if (!admitted) {
        response.set_header("Retry-After", "1");
        refuse(response, Status::ServiceUnavailable_503,
               {ErrorCode::busy, "the queue is full. Try again in a second."});
        return;
      }
      const Call call(command, query_of(request));
      name = call.name;
      working_.acquire();
      const Place working(&working_);
      Answer answer = api_.answer(call, std::move(body));
      response.set_content(std::move(answer.body), answer.type);
    } catch (const Error& error) {
      refuse(response, status_of(error.code()), error, name);
    } catch (const std::exception& error) {
      refuse(response, Status::InternalServerError_500, {ErrorCode::internal, error.what()}, name);
    }
  }

  ServeOptions options_;
  Api api_;
  int workers_;
  std::counting_semaphore<> admitted_;
  std::counting_semaphore<> working_;
  httplib::Server http_;
  int port_ = 0;
};

Server::Server(const ServeOptions& options) : impl_(std::make_shared<Impl>(options)) {}

std::string Server::url() const { return impl_->url(); }

void Server::run() { impl_->http().listen_after_bind(); }

void Server::stop() {
  impl_->http().wait_until_ready();
  impl_->http().stop();
}

}  // namespace fovea
