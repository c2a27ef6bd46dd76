// Downloads that resume and retry.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "base/limits.h"
#include "net/transfer.h"

namespace fovea {

struct DownloadOptions {
  limits::File limit;
  // Throws Error, with `corrupt`, unless the whole file is the right one.
  std::function<void(const std::filesystem::path& file, const Headers& headers)> verify;
  std::function<void(std::uint64_t bytes, std::uint64_t total)> on_progress = {};  // 0 for unknown.
};

// Goes on from the end of `partial` until it is whole. It tries again for as long as it makes
// progress, and a few times more, after the waits that the server asks for.
//
// Throws Error with the cause alone. `partial` then keeps whatever is worth resuming.
Headers download(const Address& address, const std::filesystem::path& partial,
                 const DownloadOptions& options);

}  // namespace fovea
