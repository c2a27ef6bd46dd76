// Scores every candidate and baseline on one picture at a time.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "eval/centre_bias.h"
#include "eval/scoring.h"
#include "eval/shuffled.h"
#include "fovea/evaluate.h"

namespace fovea {

// Every row's outcome on one picture.
struct ImageScores {
  std::vector<Outcome> candidates;
  std::vector<bool> resized;  // For each candidate, whether its map had another size.
  Outcome centre;
  Outcome human;
  Outcome background;
};

// Fits the floor and the ceiling of a data set, and then scores its pictures one by one.
class Evaluator {
 public:
  // The data allows `metrics`. `data` and `options` outlive this.
  Evaluator(const Dataset& data, std::set<Metric> metrics, const EvaluateOptions& options);

  // Those with gaze.
  [[nodiscard]] const std::vector<const Stimulus*>& pictures() const { return pictures_; }
  [[nodiscard]] Mixture centre_mixture() const { return centre_.mixture(); }
  [[nodiscard]] std::optional<Mixture> human_mixture() const { return human_; }

  // Several threads may call this at once. It is fastest on pictures in order of their sizes.
  ImageScores score(std::size_t picture, const std::vector<Candidate>& candidates);

 private:
  ImageGroundTruth prepare_ground_truth(std::size_t picture, const MapWithStats& centre);
  [[nodiscard]] Outcome score(Field map, bool is_density, const ImageGroundTruth& truth) const;

  const Dataset* data_;
  const EvaluateOptions* options_;
  std::set<Metric> metrics_;
  std::vector<const Stimulus*> pictures_;
  std::vector<std::vector<Point>>
      proxy_fixations_;  // For the centre bias of a set that has only maps.
  std::vector<Gaze> gaze_;
  CentreBias centre_;
  ShuffledFixations shuffled_;
  std::optional<Mixture> human_;
};

}  // namespace fovea
