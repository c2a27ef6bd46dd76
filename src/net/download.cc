#include "net/download.h"

#include <algorithm>
#include <system_error>
#include <thread>

#include "base/fail.h"
#include "io/files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::uint64_t bytes_on_disk(const fs::path& file) {
  return fs::exists(file) ? fs::file_size(file) : 0;
}

// Nothing if the server does not carry on from the end of `file`.
std::optional<Headers> resume_download(const Address& address, const fs::path& file,
                                       const DownloadOptions& options) {
  const std::uint64_t from = bytes_on_disk(file);
  std::uint64_t have = from;
  FileAppender out(file);
  try {
    std::optional<Headers> headers =
        transfer(address, from, [&](std::string_view bytes, std::uint64_t rest) {
          require_within("it", std::max(from + rest, have), options.limit);
          out.append(bytes);
          have += bytes.size();
          if (options.on_progress) options.on_progress(have, rest > 0 ? from + rest : 0);
        });
    out.close();
    if (headers) options.verify(file, *headers);
    return headers;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::corrupt || error.code() == ErrorCode::too_large)
      fs::remove(file);
    throw;
  }
}

// What comes in place of a range may be the whole file, or a page about a quota. So it takes the
// partial file's place only once it is right, or has got further.
Headers restart_download(const Address& address, const fs::path& partial,
                         const DownloadOptions& options) {
  const Partial fresh(partial.parent_path());
  try {
    Headers headers = resume_download(address, fresh.path(), options).value_or(Headers());
    move_into_place(fresh.path(), partial);
    return headers;
  } catch (const TransientError&) {
    if (bytes_on_disk(fresh.path()) > bytes_on_disk(partial))
      move_into_place(fresh.path(), partial);
    throw;
  }
}

}  // namespace

Headers download(const Address& address, const fs::path& partial, const DownloadOptions& options) {
  constexpr int kMostFailures = 4;  // In a row, with no progress.
  constexpr std::chrono::seconds kLongestWait = 5min;
  for (int failures = 0;;) {
    const std::uint64_t before = bytes_on_disk(partial);
    try {
      const std::optional<Headers> headers = resume_download(address, partial, options);
      return headers ? *headers : restart_download(address, partial, options);
    } catch (const TransientError& error) {
      failures = bytes_on_disk(partial) > before ? 0 : failures + 1;
      if (failures > kMostFailures) throw;
      if (error.retry_after() > kLongestWait)
        fail(error.code(), error.what(), ", and it asks for a wait of ",
             error.retry_after().count(), " seconds");
      const std::chrono::milliseconds backoff = failures == 0 ? 0ms : 125ms * (1U << failures);
      std::this_thread::sleep_for(
          std::max<std::chrono::milliseconds>(backoff, error.retry_after()));
    }
  }
}

}  // namespace fovea
