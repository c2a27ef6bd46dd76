// Counts of requests, in Prometheus' text format.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "server/http.h"

namespace fovea::cli {

// For one thread.
class Metrics {
 public:
  static constexpr const char* kMediaType = "text/plain; version=0.0.4; charset=utf-8";

  // `route` is one of a fixed few, so that no client can add series.
  void count(const std::string& route, const HttpRequest& request, const HttpResponse& response,
             double seconds);

  // `pictures` are queued or being worked on, of at most `capacity`.
  [[nodiscard]] std::string text(std::uint64_t pictures, int capacity) const;

 private:
  static constexpr std::array kBounds = {0.005, 0.01, 0.025, 0.05, 0.1,  0.25,
                                         0.5,   1.0,  2.5,   5.0,  10.0, 30.0};

  struct Route {
    std::map<unsigned, std::uint64_t> by_status;
    std::array<std::uint64_t, kBounds.size()> within = {};  // So many seconds.
    std::uint64_t count = 0;
    double seconds = 0;
    std::uint64_t bytes_in = 0;
    std::uint64_t bytes_out = 0;
  };
  std::map<std::string, Route> routes_;
};

}  // namespace fovea::cli
