// The metrics' names, and the protocols that define them.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// docs/evaluation.md defines them, and says which to use when.
enum class Metric : std::uint8_t {
  // On fixations.
  auc,
  auc_judd,
  auc_borji,
  sauc,
  nss,
  ig,
  // On the blurred fixations.
  cc,
  sim,
  kl,
  emd,
  // On masks of the map and of the blurred fixations.
  accuracy,
  mean_iou,
  weighted_iou,
  salient_iou,
};

std::vector<Metric> all_metrics();
std::string_view to_string(Metric metric);
Metric parse_metric(std::string_view name);  // Throws Error for an unknown name.

constexpr bool is_on_fixations(Metric metric) { return metric <= Metric::ig; }
constexpr bool is_on_masks(Metric metric) { return metric >= Metric::accuracy; }
constexpr bool lower_is_better(Metric metric) {
  return metric == Metric::kl || metric == Metric::emd;
}

// Each is finite. A metric that is not defined for a picture is absent.
using Scores = std::map<Metric, double>;

// Whose definitions to follow.
enum class Protocol : std::uint8_t {
  tuebingen,  // The MIT/Tuebingen benchmark, and pysaliency.
  mit,        // The MATLAB code of the older MIT benchmark.
};

std::string_view to_string(Protocol protocol);
Protocol parse_protocol(std::string_view name);  // Throws Error for an unknown name.

}  // namespace FOVEA_API fovea
