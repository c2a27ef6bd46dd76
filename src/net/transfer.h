#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace fovea {

// `remaining` counts from the start of this transfer, and is 0 if the server does not say.
using Receiver = std::function<void(std::string_view bytes, std::uint64_t remaining)>;

// Gets `url` over HTTP or HTTPS, from byte `from` on. Returns false, with nothing received, if the
// server can only start at 0. Throws what `receive` throws, or Error with the cause alone.
bool transfer(const std::string& url, std::uint64_t from, const Receiver& receive);

// The variable's value, unless that is empty.
std::string environment(const char* name, const std::string& otherwise = {});

}  // namespace fovea
