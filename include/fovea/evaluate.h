#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/dataset.h"
#include "fovea/predictor.h"

namespace fovea {

// As the MIT/Tuebingen benchmark defines them: see docs/evaluation.md. `ig` is over uniform.
enum class Metric : std::uint8_t { nss, auc, cc, ig };

std::string_view to_string(Metric metric);
Metric parse_metric(std::string_view name);  // Throws Error for an unknown name.

using Scores = std::map<Metric, double>;

struct EvaluateOptions {
  // Empty for all that the data allows. Asking for one that it does not allow is an error.
  std::vector<Metric> metrics = {};
  int threads = 0;  // 0 for every core.
  // Called as pictures finish, by one thread at a time.
  std::function<void(std::size_t done, std::size_t total)> on_progress = {};
};

struct Evaluation {
  Scores mean;                           // The plain mean over `images`.
  std::map<std::string, Scores> images;  // By Stimulus::name. Those with no gaze are left out.
};

// Scores a model's densities. Throws Error if any picture cannot be read: a mean over the rest
// would not be the data set's score.
Evaluation evaluate(const Predictor& predictor, const Dataset& data,
                    const EvaluateOptions& options = {});

}  // namespace fovea
