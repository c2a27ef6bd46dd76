#include "fovea/metric.h"

#include <array>
#include <cstddef>

#include "base/names.h"

namespace fovea {
namespace {

// In the order of the enumerators.
constexpr auto kMetrics = std::to_array<std::string_view>(
    {"auc", "auc_judd", "auc_borji", "sauc", "nss", "ig", "cc", "sim", "kl", "emd", "accuracy",
     "mean_iou", "weighted_iou", "salient_iou"});
constexpr auto kProtocols = std::to_array<std::string_view>({"tuebingen", "mit"});

}  // namespace

std::vector<Metric> all_metrics() {
  std::vector<Metric> metrics;
  metrics.reserve(kMetrics.size());
  for (const std::string_view name : kMetrics) metrics.push_back(parse_metric(name));
  return metrics;
}

std::string_view to_string(Metric metric) { return kMetrics.at(static_cast<std::size_t>(metric)); }

Metric parse_metric(std::string_view name) { return parse_name<Metric>(kMetrics, name, "metric"); }

std::string_view to_string(Protocol protocol) {
  return kProtocols.at(static_cast<std::size_t>(protocol));
}

Protocol parse_protocol(std::string_view name) {
  return parse_name<Protocol>(kProtocols, name, "protocol");
}

}  // namespace fovea
