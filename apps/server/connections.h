#pragma once

#include <httplib.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <semaphore>
#include <string>
#include <system_error>
#include <thread>

namespace fovea {

// Gives each connection a thread, and makes any past `most` wait. The library's own pool counts a
// thread as idle until it wakes, so in a burst it leaves connections behind others that have
// stalled.
class ConnectionThreads : public httplib::TaskQueue {
 public:
  explicit ConnectionThreads(std::ptrdiff_t most)
      : most_(most), places_(std::make_shared<std::counting_semaphore<>>(most)) {}

  bool enqueue(std::function<void()> serve) override {
    places_->acquire();
    try {
      std::thread([serve = std::move(serve), places = places_] {
        serve();
        places->release();
      }).detach();
    } catch (const std::system_error&) {
      places_->release();
      return false;
    }
    return true;
  }

  void shutdown() override {
    for (std::ptrdiff_t i = 0; i < most_; ++i) places_->acquire();
  }

 private:
  std::ptrdiff_t most_;
  std::shared_ptr<std::counting_semaphore<>> places_;
};

// cpp-httplib's server, with what it has no setting for: a deadline for a whole request, no more
// requests on a connection once it has stopped, and a close that does not cost the client its
// answer. This uses the library's `detail`, which is why environments/build.txt pins its version.
class ConnectionServer : public httplib::Server {
 public:
  static constexpr time_t kSilentSeconds = 20;

  explicit ConnectionServer(std::chrono::milliseconds deadline) : deadline_(deadline) {}

 private:
  using Clock = std::chrono::steady_clock;

  bool process_and_close_socket(socket_t socket) override {
    namespace detail = httplib::detail;
    std::string remote;
    std::string local;
    int remote_port = 0;
    int local_port = 0;
    detail::get_remote_ip_and_port(socket, remote, remote_port);
    detail::get_local_ip_and_port(socket, local, local_port);
    bool closing = false;
    for (std::size_t count = 1;
         !closing && detail::keep_alive(svr_sock_, socket,
                                        count == 1 ? kSilentSeconds : keep_alive_timeout_sec_);
         ++count) {
      detail::SocketStream stream(socket, kSilentSeconds, 0, kSilentSeconds, 0, deadline_.count(),
                                  Clock::now());
      const bool is_last = count == keep_alive_max_count_ || svr_sock_ == INVALID_SOCKET;
      if (!process_request(stream, remote, remote_port, local, local_port, is_last, closing, {}))
        break;
      closing |= is_last;
    }
    if (closing) discard_the_rest(socket);
    detail::close_socket(socket);
    return true;
  }

  // Closing with bytes unread sends a reset, and a client that is still uploading sees only that.
  static void discard_the_rest(socket_t socket) {
    shutdown(socket, SHUT_WR);
    httplib::detail::SocketStream rest(socket, 1, 0, 0, 0);
    std::array<char, 1U << 16U> bytes{};
    const Clock::time_point end = Clock::now() + std::chrono::seconds(kSilentSeconds);
    while (Clock::now() < end && rest.read(bytes.data(), bytes.size()) > 0) {
    }
  }

  std::chrono::milliseconds deadline_;
};

}  // namespace fovea
