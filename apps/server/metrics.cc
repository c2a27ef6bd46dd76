#include "server/metrics.h"

#include <format>
#include <ranges>

namespace fovea::cli {

void Metrics::count(const std::string& route, const HttpRequest& request,
                    const HttpResponse& response, double seconds) {
  Route& own = routes_[route];
  ++own.by_status[response.status];
  for (auto&& [bound, within] : std::views::zip(kBounds, own.within))
    within += seconds <= bound ? 1 : 0;
  ++own.count;
  own.seconds += seconds;
  own.bytes_in += request.body_bytes;
  own.bytes_out += response.body.size();
}

std::string Metrics::text(std::uint64_t pictures, int capacity) const {
  std::string out;
  std::string_view family;
  const auto begin = [&](std::string_view name, std::string_view type, std::string_view help) {
    family = name;
    out += std::format("# HELP fovea_{0} {1}\n# TYPE fovea_{0} {2}\n", name, help, type);
  };
  const auto add = [&](const std::string& suffix, auto value) {
    out += std::format("fovea_{}{} {}\n", family, suffix, value);
  };
  const auto labels = [](const std::string& route, const std::string& more = {}) {
    return std::format(R"({{route="{}"{}}})", route, more);
  };

  begin("build_info", "gauge", "Always 1.");
  add(R"({version=")" FOVEA_VERSION R"("})", 1);
  begin("pictures_in_flight", "gauge", "Pictures that are queued or being worked on.");
  add("", pictures);
  begin("pictures_capacity", "gauge", "Past this many in flight, requests are turned away.");
  add("", capacity);
  begin("http_requests_total", "counter", "Requests that have been answered.");
  for (const auto& [route, own] : routes_) {
    for (const auto& [status, requests] : own.by_status)
      add(labels(route, std::format(R"(,status="{}")", status)), requests);
  }
  begin("http_request_duration_seconds", "histogram",
        "From a request's first byte until its answer is ready.");
  for (const auto& [route, own] : routes_) {
    for (const auto [bound, within] : std::views::zip(kBounds, own.within))
      add("_bucket" + labels(route, std::format(R"(,le="{}")", bound)), within);
    add("_bucket" + labels(route, R"(,le="+Inf")"), own.count);
    add("_sum" + labels(route), own.seconds);
    add("_count" + labels(route), own.count);
  }
  begin("http_request_bytes_total", "counter", "Of uploads.");
  for (const auto& [route, own] : routes_) add(labels(route), own.bytes_in);
  begin("http_response_bytes_total", "counter", "Of answers.");
  for (const auto& [route, own] : routes_) add(labels(route), own.bytes_out);
  return out;
}

}  // namespace fovea::cli
