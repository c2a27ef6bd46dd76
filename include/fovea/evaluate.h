// Scores models and stored maps against recorded gaze, with intervals and paired tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "fovea/candidate.h"
#include "fovea/dataset.h"
#include "fovea/metric.h"

namespace FOVEA_API fovea {

enum class Baseline : std::uint8_t { uniform, centre };

struct EvaluateOptions {
  Protocol protocol = Protocol::tuebingen;
  // Empty for all that the data allows. Asking for one that it does not allow is an error.
  std::vector<Metric> metrics = {};
  // What `ig` is the gain over.
  std::variant<Baseline, Candidate> ig_baseline = Baseline::uniform;
  bool roc_curves = false;
  int threads = 0;  // 0 for every core.
  // Called as pictures finish, by one thread at a time.
  std::function<void(std::size_t done, std::size_t total)> on_progress = {};
  // Leaves out every picture that any candidate has learned from, so that the rows stay paired.
  bool skip_seen = false;
};

struct Bounds {
  double low = 0;
  double high = 0;
};

// A kernel density estimate, regularised: (1 - share) * blurred fixations + share * a fallback.
// `width` is the blur's sigma, as a fraction of the picture's side.
struct Mixture {
  double width = 0;
  double share = 0;
};

// The scored pictures that a model learned from.
struct Seen {
  std::set<std::string> images;  // By Stimulus::name.
  bool complete = true;          // If not, there may be more, which its file does not record.
};

// A row of the table.
struct Result {
  std::string name;
  std::map<std::string, Scores> images = {};  // By Stimulus::name. Those with no gaze are left out.
  Scores mean = {};                           // The plain mean over `images`.
  std::map<Metric, Bounds> ci95 = {};         // For that mean, by a bootstrap over pictures.
  // (ig - the centre's) / (the ceiling's - the centre's), if the ceiling is above the centre.
  std::optional<double> explained = {};
  // The mean fraction of fixations in the highest 0%, 1%, ... 100% of pixels, if it was asked for.
  std::vector<double> roc = {};
  std::optional<Mixture> fitted = {};  // For the centre and the ceiling.
  std::string description = {};        // The candidate's.
  std::optional<Seen> seen = {};       // For a model.
};

// A candidate's scores less the first candidate's, picture by picture.
struct Comparison {
  struct Difference {
    double mean = 0;
    Bounds ci95;
    double p = 1;  // Two-sided, by a paired permutation test.
  };

  std::string name;
  std::string against;
  std::map<Metric, Difference> differences = {};
};

struct Evaluation {
  std::string data;  // The set's name.
  Protocol protocol = Protocol::tuebingen;
  std::vector<Metric> metrics;
  std::string ig_baseline;

  std::vector<Result> results;  // For each candidate.
  Result centre;                // Fitted on the set, leaving out the picture that is scored.
  // Each observer predicted from the others. It needs observers, and has only auc, nss and ig.
  std::optional<Result> human;
  std::optional<Result> background;  // A mask with nothing salient. It has only metrics on masks.
  std::vector<Comparison> comparisons;

  std::vector<std::string> notes;  // What was left out or resized, for the user to see.
  std::size_t skipped_seen = 0;    // The pictures that EvaluateOptions::skip_seen left out.
  GroundTruth ground_truth = GroundTruth::fixations;
};

// Throws Error if any picture or map cannot be read: a mean over the rest would not be the set's.
Evaluation evaluate(const std::vector<Candidate>& candidates, const Dataset& data,
                    const EvaluateOptions& options = {});

}  // namespace FOVEA_API fovea
