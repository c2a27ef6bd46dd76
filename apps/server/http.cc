#include "server/http.h"

#include <algorithm>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/cancel_after.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <charconv>
#include <chrono>
#include <format>
#include <future>
#include <ranges>
#include <set>
#include <thread>
#include "common/strings.h"
#include "server/claim.h"

namespace fovea::cli {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using namespace std::chrono_literals;

using asio::awaitable;
using Clock = std::chrono::steady_clock;
using Parser = http::request_parser<http::string_body>;
using Socket = asio::ip::tcp::socket;

constexpr auto kLongestSilence = 20s;
constexpr auto kKeepAlive = 2s;
constexpr std::size_t kBlockBytes = 1U << 16U;  // Also the longest header.

// A completion token. The operation is cancelled after `time`, and gives its error as a value.
auto within(Clock::duration time) {
  return asio::cancel_after(time, asio::as_tuple(asio::use_awaitable));
}

bool is_loopback(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address.is_loopback();
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).is_loopback();
}

std::string decode_form_text(const std::string& text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<std::uint8_t>(text[i] == '+' ? ' ' : text[i]);
    if (text[i] == '%') {
      const char* end = &text[std::min(i + 3, text.size())];
      if (std::from_chars(&text[i + 1], end, byte, 16).ptr != &text[i + 1] + 2 || byte == 0)
        refuse_call('"' + text + "\" is not URL-encoded. Write % as %25.");
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

std::vector<std::pair<std::string, std::string>> parse_query(std::string_view target) {
  std::vector<std::pair<std::string, std::string>> query;
  if (!target.contains('?')) return query;
  for (const auto range : std::views::split(target.substr(target.find('?') + 1), '&')) {
    const std::string part(range.begin(), range.end());
    if (part.empty()) continue;
    const std::size_t equals = part.find('=');
    query.emplace_back(
        decode_form_text(part.substr(0, equals)),
        equals == std::string::npos ? "" : decode_form_text(part.substr(equals + 1)));
  }
  return query;
}

HttpRequest make_request(const Parser& parser, const Socket& socket) {
  const auto& header = parser.get();
  const std::string_view target = header.target();
  HttpRequest request;
  request.method = header.method() == http::verb::head ? "GET" : header.method_string();
  request.path = target.substr(0, target.find('?'));
  request.host = header[http::field::host];
  if (header.contains(http::field::origin)) request.origin = header[http::field::origin];
  request.content_type = header[http::field::content_type];
  request.accept = header[http::field::accept];
  request.authorization = header[http::field::authorization];
  request.id = header["X-Request-Id"];
  request.client = socket.remote_endpoint().address().to_string();
  request.has_body = !parser.is_done();
  return request;
}

bool has_closed(int socket) {
  char byte = 0;
  const ssize_t count = recv(socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
  return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
}

// Throws what `work` throws.
awaitable<HttpResponse> run_on_own_thread(std::function<HttpResponse()> work) {
  const auto executor = co_await asio::this_coro::executor;
  asio::steady_timer finished(executor, Clock::time_point::max());
  std::packaged_task<HttpResponse()> task(std::move(work));
  std::future<HttpResponse> result = task.get_future();
  const std::jthread thread([&] {
    task();
    asio::post(executor, [&] { finished.cancel(); });
  });
  co_await finished.async_wait(asio::as_tuple(asio::use_awaitable));
  co_return result.get();
}

// What a server's connections share. All but the handler are used on one thread.
struct Shared {
  HttpOptions options;
  HttpHandler& handler;
  std::atomic<std::uint64_t> body_bytes = 0;
  std::set<Socket*> idle = {};  // They wait for a request's first byte.
  bool is_stopping = false;
};

class Connection {
 public:
  Connection(Socket socket, Shared& shared) : socket_(std::move(socket)), shared_(shared) {}

  awaitable<void> serve() {
    socket_.set_option(asio::ip::tcp::no_delay(true));
    for (Clock::duration patience = kLongestSilence; co_await wait_for_request(patience);
         patience = kKeepAlive) {
      Parser parser;
      HttpRequest request;
      const Clock::time_point start = Clock::now();
      HttpResponse response = co_await read_and_answer(parser, request);
      std::string().swap(request.body);
      shared_.handler.finish(request, response,
                             std::chrono::duration<double>(Clock::now() - start).count());
      const bool keeps_alive = parser.is_done() && parser.keep_alive() && !shared_.is_stopping;
      if (!co_await send(std::move(response), parser.get().method(), keeps_alive)) break;
      if (keeps_alive) continue;
      co_await linger();
      break;
    }
  }

 private:
  awaitable<bool> wait_for_request(Clock::duration patience) {
    if (buffer_.size() > 0) co_return true;
    if (shared_.is_stopping) co_return false;
    shared_.idle.insert(&socket_);
    const auto [error, count] =
        co_await socket_.async_read_some(buffer_.prepare(kBlockBytes), within(patience));
    shared_.idle.erase(&socket_);
    buffer_.commit(count);
    co_return !error;
  }

  awaitable<HttpResponse> read_and_answer(Parser& parser, HttpRequest& request) {
    HttpHandler& handler = shared_.handler;
    try {
      parser.header_limit(kBlockBytes);
      parser.body_limit(boost::none);  // read_body() limits it, once the header has been screened.
      const auto [error, count] =
          co_await http::async_read_header(socket_, buffer_, parser, within(kLongestSilence));
      if (error)
        refuse_call(
            "the request is not HTTP, or its header did not arrive. /openapi.json describes the "
            "API.");
      request = make_request(parser, socket_);
      request.query = parse_query(parser.get().target());
      if (std::optional<HttpResponse> response = handler.screen(request))
        co_return std::move(*response);

      Claim held(shared_.body_bytes);
      co_await read_body(parser, held);
      request.body = std::move(parser.get().body());
      request.body_bytes = request.body.size();
      const std::function<bool()> has_gone = [socket = socket_.native_handle()] {
        return has_closed(socket);
      };
      co_return co_await run_on_own_thread([&] { return handler.answer(request, has_gone); });
    } catch (const Error& error) {
      co_return handler.refuse(request, error);
    } catch (const std::bad_alloc&) {
      co_return handler.refuse(
          request, {ErrorCode::busy, "memory ran out. Try again, or with a smaller picture."});
    } catch (const std::exception& error) {
      co_return handler.refuse(request, {ErrorCode::internal, error.what()});
    }
  }

  void require_within_limit(std::uint64_t bytes) const {
    const int megabytes = shared_.options.max_body_mb;
    if (bytes <= std::uint64_t{1U << 20U} * megabytes) return;
    throw Error(
        ErrorCode::too_large,
        std::format(
            "the upload is over the limit of {} MB. Send a smaller file, or raise --max-body-mb.",
            megabytes));
  }

  // Bytes count as they arrive, so a slow upload keeps no other waiting.
  awaitable<void> read_body(Parser& parser, Claim& held) {
    const Clock::time_point deadline = Clock::now() + 60s + 1s * shared_.options.max_body_mb;
    require_within_limit(parser.content_length().value_or(0));
    if (beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      const http::response<http::empty_body> go_on(http::status::continue_, 11);
      co_await http::async_write(socket_, go_on, within(kLongestSilence));
    }
    const std::string& body = parser.get().body();
    while (!parser.is_done()) {
      const std::size_t before = body.size();
      const auto [error, count] =
          co_await http::async_read_some(socket_, buffer_, parser, within(kLongestSilence));
      if (error || Clock::now() > deadline)
        refuse_call("the upload did not arrive whole, or in time. Send it again.");
      require_within_limit(body.size());
      if (held.add(body.size() - before) > shared_.options.most_body_bytes_together)
        throw Error(ErrorCode::busy, "too many bytes are waiting. Try again in a second.");
    }
  }

  awaitable<bool> send(HttpResponse response, http::verb method, bool keeps_alive) {
    http::response<http::string_body> message;
    message.result(response.status);
    for (const auto& [name, value] : shared_.options.headers) message.set(name, value);
    for (const auto& [name, value] : response.headers) message.set(name, value);
    message.set(http::field::content_type, response.type);
    message.content_length(response.body.size());
    message.keep_alive(keeps_alive);
    if (method != http::verb::head) message.body() = std::move(response.body);
    for (http::response_serializer<http::string_body> writer(message); !writer.is_done();) {
      const auto [error, count] =
          co_await http::async_write_some(socket_, writer, within(kLongestSilence));
      if (error) co_return false;
    }
    co_return true;
  }

  // Closing with bytes unread sends a reset, and a client that is still uploading sees only that.
  awaitable<void> linger() {
    socket_.shutdown(Socket::shutdown_send);
    buffer_.clear();
    for (const Clock::time_point end = Clock::now() + kLongestSilence; Clock::now() < end;) {
      const auto [error, count] =
          co_await socket_.async_read_some(buffer_.prepare(kBlockBytes), within(1s));
      if (error) break;
    }
  }

  Socket socket_;
  Shared& shared_;
  beast::flat_buffer buffer_{4 * kBlockBytes};
};

}  // namespace

class HttpServer::Impl {
 public:
  Impl(HttpOptions options, HttpHandler& handler) : shared_{std::move(options), handler} {
    const HttpOptions& own = shared_.options;
    try {
      asio::ip::tcp::resolver resolver(context_);
      const asio::ip::tcp::endpoint address =
          *resolver.resolve(own.host, std::to_string(own.port), asio::ip::resolver_base::passive)
               .begin();
      acceptor_ = asio::ip::tcp::acceptor(context_, address);
      endpoint = acceptor_.local_endpoint();
    } catch (const boost::system::system_error& error) {
      refuse_call(
          std::format("cannot listen on {} port {} ({}). If it is taken, give another with --port.",
                      own.host, own.port, error.code().message()));
    }
  }

  void run() {
    asio::co_spawn(context_, accept(), asio::detached);
    context_.run();
  }

  void stop() {
    asio::post(context_, [this] {
      shared_.is_stopping = true;
      acceptor_.close();
      for (Socket* socket : shared_.idle) socket->cancel();
    });
  }

  asio::ip::tcp::endpoint endpoint;

 private:
  awaitable<void> accept() {
    while (!shared_.is_stopping) {
      if (connections_ < shared_.options.connections) {
        beast::error_code error;
        Socket socket(context_);
        co_await acceptor_.async_accept(socket, asio::redirect_error(asio::use_awaitable, error));
        if (!error) {
          ++connections_;
          asio::co_spawn(context_, serve(std::move(socket)),
                         [this](const std::exception_ptr& /*lost client*/) { --connections_; });
          continue;
        }
      }
      asio::steady_timer pause(context_, 10ms);  // For a connection to end, and free a descriptor.
      co_await pause.async_wait(asio::use_awaitable);
    }
  }

  awaitable<void> serve(Socket socket) {
    Connection connection(std::move(socket), shared_);
    co_await connection.serve();
  }

  Shared shared_;
  asio::io_context context_;
  asio::ip::tcp::acceptor acceptor_{context_};
  int connections_ = 0;
};

HttpServer::HttpServer(HttpOptions options, HttpHandler& handler)
    : impl_(std::make_unique<Impl>(std::move(options), handler)) {}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return impl_->endpoint.port(); }

bool HttpServer::is_on_loopback() const { return is_loopback(impl_->endpoint.address()); }

void HttpServer::run() { impl_->run(); }

void HttpServer::stop() { impl_->stop(); }

bool is_loopback_name(const std::string& host) {
  boost::system::error_code is_a_name;
  const asio::ip::address address = asio::ip::make_address(host, is_a_name);
  return is_a_name ? beast::iequals(host, "localhost") : is_loopback(address);
}

}  // namespace fovea::cli
