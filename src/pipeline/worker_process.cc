// On a socket, a message is the number of its parts, their lengths, and then their bytes. An answer
// has one more part at its end, which is empty, or the code of the Error whose text it carries.
#include "pipeline/worker_process.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <limits>
#include <new>
#include <set>
#include <span>
#include <string_view>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "fovea/files.h"

namespace fovea {
namespace {

using KeepWaiting = std::function<bool()>;

constexpr int kTickMs = 100;
constexpr std::string_view kOutOfMemory = "bad_alloc";

thread_local WorkerProcess::Deadline* own_deadline = nullptr;

// Never destroyed, since a signal may come while the process exits.
struct Registry {
  std::mutex mutex;
  std::set<WorkerProcess*> workers;
};
Registry& registry() {
  static Registry& one = *new Registry();
  return one;
}

KeepWaiting for_ticks(int ticks) {
  return [ticks]() mutable { return --ticks > 0; };
}

// Each call is false if the other end has gone, or the wait was given up.
class Channel {
 public:
  explicit Channel(int socket, KeepWaiting keep_waiting = {})
      : socket_(socket), keep_waiting_(std::move(keep_waiting)) {}

  bool send(const Message& message, std::optional<std::string_view> status = {}) {
    std::vector<std::string_view> parts(message.begin(), message.end());
    if (status) parts.push_back(*status);
    std::vector<std::uint64_t> lengths = {parts.size()};
    for (const std::string_view part : parts) lengths.push_back(part.size());
    // Small parts go in one write, which wakes the reader once.
    constexpr std::size_t kSmall = 1 << 16;
    std::string pending(reinterpret_cast<const char*>(lengths.data()),
                        std::span(lengths).size_bytes());
    for (const std::string_view part : parts) {
      if (part.size() < kSmall) {
        pending += part;
      } else if (!write(std::exchange(pending, {})) || !write(part)) {
        return false;
      }
    }
    return write(pending);
  }

  std::optional<Message> receive() {
    std::uint64_t count = 0;
    if (!wait(POLLIN) || !read(&count, sizeof count)) return std::nullopt;
    std::vector<std::uint64_t> lengths(count);
    if (!read(lengths.data(), std::span(lengths).size_bytes())) return std::nullopt;
    Message message;
    for (const std::uint64_t length : lengths) {
      if (!read(message.emplace_back(length, '\0').data(), length)) return std::nullopt;
    }
    return message;
  }

 private:
  bool wait(short event) {
    pollfd wanted{socket_, event, 0};
    while (poll(&wanted, 1, keep_waiting_ ? kTickMs : -1) <= 0) {
      if (keep_waiting_ && !keep_waiting_()) return false;
    }
    return true;
  }

  bool write(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent < 0 && (errno != EAGAIN || !wait(POLLOUT))) return false;
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    return true;
  }

  bool read(void* out, std::size_t length) {
    for (std::span rest(static_cast<char*>(out), length); !rest.empty();) {
      // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): MSG_DONTWAIT does not block.
      const ssize_t got = recv(socket_, rest.data(), rest.size(), MSG_DONTWAIT);
      if (got == 0 || (got < 0 && (errno != EAGAIN || !wait(POLLIN)))) return false;
      rest = rest.subspan(std::max<ssize_t>(got, 0));
    }
    return true;
  }

  int socket_;
  KeepWaiting keep_waiting_;
};

void answer_requests(int socket, WorkerProcess::Deadline* deadline, const Handler& handler) {
  own_deadline = deadline;
  Channel channel(socket);
  const auto send_error = [&](ErrorCode code, const char* text) {
    channel.send({text}, std::string(1, static_cast<char>(code)));
  };
  while (std::optional<Message> request = channel.receive()) {
    try {
      handler(std::move(*request), [&](const Message& answer) { channel.send(answer, ""); });
    } catch (const Error& error) {
      send_error(error.code(), error.what());
    } catch (const std::bad_alloc&) {
      channel.send({}, kOutOfMemory);
    } catch (const std::exception& error) {
      send_error(ErrorCode::internal, error.what());
    }
  }
}

// A server's connections would otherwise stay open for as long as its worker.
void close_all_but(const std::vector<int>& kept) {
  std::vector<int> open;
  for (const std::filesystem::path& entry : std::filesystem::directory_iterator("/dev/fd"))
    open.push_back(std::stoi(entry.filename()));
  for (const int file : open) {
    if (file > STDERR_FILENO && !std::ranges::contains(kept, file)) close(file);
  }
}

// The worker's main thread. It answers probes until its parent has gone, or tells it to stop.
[[noreturn]] void run_worker(const std::vector<int>& sockets, WorkerProcess::Deadline* deadlines,
                             const Handler& handler) noexcept try {
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  close_all_but(sockets);
  for (std::size_t i = 0; i + 1 < sockets.size(); ++i)
    std::thread(answer_requests, sockets[i], &deadlines[i], std::cref(handler)).detach();
  Channel probes(sockets.back());
  std::optional<Message> probe;
  while ((probe = probes.receive()) && probe->empty()) probes.send({});
  if (probe) abandon_partials();
  _exit(0);
} catch (...) {
  _exit(1);
}

// Linux can kill the child the moment that the forking thread ends, and the main one lives longest.
pid_t fork_tied_to_parent() {
#ifdef __linux__
  const bool is_main_thread = syscall(SYS_gettid) == getpid();
  const pid_t child = fork();
  if (child == 0 && is_main_thread) prctl(PR_SET_PDEATHSIG, SIGKILL);
  return child;
#else
  return fork();
#endif
}

void allow_open_files(rlim_t more) {
  constexpr rlim_t kOthers = 1024;
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= kOthers + more) return;
  files.rlim_cur = std::min(files.rlim_max, kOthers + more);
  setrlimit(RLIMIT_NOFILE, &files);
}

void set(WorkerProcess::Deadline& deadline, double seconds) {
  deadline.seconds = static_cast<float>(seconds);
  ++deadline.version;
}

}  // namespace

void set_deadline(double seconds) {
  if (own_deadline != nullptr) set(*own_deadline, seconds);
}

void suspend_deadline() { set_deadline(std::numeric_limits<double>::infinity()); }

void stop_workers() {
  registry().mutex.lock();
  for (const WorkerProcess* worker : registry().workers) {
    Channel probes(worker->sockets_.back(), for_ticks(10));
    for (probes.send({"stop"}); probes.receive();) {
    }
    kill(worker->pid_, SIGKILL);
    waitpid(worker->pid_, nullptr, 0);
  }
}

WorkerProcess::WorkerProcess(int threads, const Handler& handler) : threads_(threads) {
  const std::scoped_lock lock(registry().mutex);
  std::vector<int> theirs;
  const auto require = [&](bool has_worked) {
    if (has_worked) return;
    const std::string cause = std::strerror(errno);
    for (const int socket : theirs) close(socket);
    release();
    fail(ErrorCode::internal, "no worker process can be started (", cause,
         "). Free some memory, or raise the limits on processes and open files.");
  };
  allow_open_files(4 * static_cast<rlim_t>(threads));
  void* shared = mmap(nullptr, threads * sizeof(Deadline), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(shared != MAP_FAILED);
  deadlines_ = static_cast<Deadline*>(shared);
  std::uninitialized_value_construct_n(deadlines_, threads);
  for (int i = 0; i <= threads; ++i) {
    std::array<int, 2> pair{};
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, pair.data()) == 0);
    sockets_.push_back(pair[0]);
    theirs.push_back(pair[1]);
  }
  pid_ = fork_tied_to_parent();
  require(pid_ >= 0);
  if (pid_ == 0) run_worker(theirs, deadlines_, handler);
  for (const int socket : theirs) close(socket);
  registry().workers.insert(this);
}

WorkerProcess::~WorkerProcess() {
  end(true);
  release();
}

void WorkerProcess::release() {
  for (const int socket : sockets_) close(socket);
  if (deadlines_ != nullptr) munmap(deadlines_, threads_ * sizeof(Deadline));
}

std::optional<Message> WorkerProcess::call(int thread, const Message& request,
                                           const KeepWaiting& keep_waiting) {
  set(deadlines_[thread], kFirstDeadline);
  Channel channel(sockets_[thread], keep_waiting);
  std::optional<Message> answer;
  try {
    if (channel.send(request)) answer = channel.receive();
  } catch (const std::bad_alloc&) {
    end(true);  // The rest of this answer would be taken for the next.
    throw;
  }
  if (!answer) return std::nullopt;
  const std::string status = std::move(answer->back());
  answer->pop_back();
  if (status == kOutOfMemory) throw std::bad_alloc();
  if (!status.empty()) throw Error(static_cast<ErrorCode>(status.front()), answer->front());
  return answer;
}

bool WorkerProcess::responds() {
  const std::scoped_lock lock(probing_);
  Channel channel(sockets_.back(), for_ticks(50));
  return channel.send({}) && channel.receive();
}

WorkerProcess::Ending WorkerProcess::end(bool is_asked_for) {
  std::call_once(ended_, [&] {
    has_ended_ = true;
    {
      const std::scoped_lock lock(registry().mutex);
      registry().workers.erase(this);
      kill(pid_, SIGKILL);
    }
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    ending_ = {is_asked_for, WIFSIGNALED(status) ? WTERMSIG(status) : 0};
  });
  return ending_;
}

}  // namespace fovea
