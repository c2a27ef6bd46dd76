// One HTTP request.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "fovea/error.h"

namespace fovea {

struct Address {
  std::string url;
  std::string bearer_token = {};  // It is not sent on to another host.
};

// By their names in lower case. Of a header that comes again after a redirect, the first counts.
using Headers = std::map<std::string, std::string>;

// `remaining` counts from the start of this transfer, and is 0 if the server does not say.
using Receiver = std::function<void(std::string_view bytes, std::uint64_t remaining)>;

// A failure after which the same request may work: 408, 429, 5xx, or a connection that broke.
class TransientError : public Error {
 public:
  TransientError(const std::string& cause, std::chrono::seconds retry_after)
      : Error(ErrorCode::unreadable, cause), retry_after_(retry_after) {}
  // 0 if the server did not say.
  [[nodiscard]] std::chrono::seconds retry_after() const { return retry_after_; }

 private:
  std::chrono::seconds retry_after_;
};

// Gets it over HTTP or HTTPS, from byte `from` on. Returns nothing, and receives nothing, if the
// server answers from 0 instead. Throws what `receive` throws, or Error with the cause alone.
std::optional<Headers> transfer(const Address& address, std::uint64_t from,
                                const Receiver& receive);

// The variable's value, unless that is empty.
std::string environment(const char* name, const std::string& otherwise = {});

}  // namespace fovea
