#include "train/core/output_head.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "graph/constant_folding.h"

namespace fovea {
namespace {

constexpr const char* kLogBlur = "output.log_blur";
constexpr const char* kLogGain = "output.log_gain";
constexpr const char* kCoefficients = stage_weights::kCentreBias;
constexpr const char* kMixedCoefficients = stage_weights::kMixedBiases;

// A centre bias is a cosine series over the unit square, with this many terms to an axis. Unlike a
// grid, that is smooth, has few numbers to learn, and can be read under any crop.
constexpr std::int64_t kTerms = 8;
constexpr int kStoredSide = 32;

// [parts, cells, terms]: each term at the centre of each cell of each part.
at::Tensor cosines(std::span<const Interval> parts, std::int64_t cells) {
  Tensor basis{{std::ssize(parts), cells, kTerms}, {}};
  for (const Interval part : parts) {
    for (int cell = 0; cell < cells; ++cell) {
      const double place = part.start + part.length * (cell + 0.5) / static_cast<double>(cells);
      for (int term = 0; term < kTerms; ++term) {
        basis.values.push_back(static_cast<float>(std::cos(std::numbers::pi * term * place)));
      }
    }
  }
  return to_torch(basis);
}

// Damping the finer terms makes them learn more slowly than the broad ones.
at::Tensor damping(const at::TensorOptions& options) {
  const at::Tensor term = at::arange(kTerms, options);
  return term.add(term.unsqueeze(1)).add(1);
}

at::Tensor centre_biases(const at::Tensor& coefficients, const at::Tensor& across,
                         const at::Tensor& down) {
  const at::Tensor damped = coefficients.div(damping(coefficients.options()));
  return to_device(down, damped.device())
      .matmul(damped)
      .matmul(to_device(across, damped.device()).mT());
}

at::Tensor stored_basis() {
  const Interval whole{0, 1};
  return cosines({&whole, 1}, kStoredSide)[0];
}

// The inverse of centre_biases(), for [count, height, width]. The terms are orthogonal.
at::Tensor fit_series(const Tensor& biases) {
  const at::Tensor dual = stored_basis().div(stored_basis().square().sum(0));
  const at::Tensor maps = to_torch(stretch_centre_biases(biases, {kStoredSide, kStoredSide}));
  return dual.t().matmul(maps).matmul(dual).mul(damping(maps.options()));
}

}  // namespace

Weights initial_output_weights(std::size_t stages, int biases) {
  const auto count = static_cast<std::int64_t>(stages);
  Tensor bias{{count, kTerms, kTerms}, std::vector<float>(stages * kTerms * kTerms)};
  for (std::size_t stage = 0; stage < stages; ++stage) {
    // -cos(2 pi x) - cos(2 pi y): a broad hill in the middle.
    const std::size_t first = stage * kTerms * kTerms;
    bias.values[first + 2] = bias.values[first + 2 * kTerms] = -1.5F;
  }
  Weights weights = {{kLogBlur, {{count}, std::vector<float>(stages)}},
                     {kLogGain, {{count}, std::vector<float>(stages)}},
                     {kCoefficients, bias}};
  if (biases == 0) return weights;
  // Each starts as one of the broadest terms, across and down in turn.
  Tensor& mixed = weights[kMixedCoefficients];
  mixed = {{biases, kTerms, kTerms}, std::vector<float>(biases * kTerms * kTerms)};
  for (std::int64_t i = 0; i < biases; ++i)
    mixed.values.at(i * kTerms * kTerms + (i / 2 + 1) * (i % 2 == 0 ? 1 : kTerms)) = 1;
  return weights;
}

Weights output_weights_like(std::size_t stages, const OutputStage& start) {
  const auto count = static_cast<std::int64_t>(stages);
  const auto logarithms = [&](double value) {
    return Tensor{{count},
                  std::vector(stages, static_cast<float>(std::log(std::max(value, 0.05))))};
  };
  Tensor bias = to_tensor(start.centre_bias);
  bias.shape.insert(bias.shape.begin(), 1);
  Weights weights = {{kLogBlur, logarithms(start.blur)},
                     {kLogGain, logarithms(start.gain)},
                     {kCoefficients, from_torch(fit_series(bias).expand({count, -1, -1}))}};
  if (!start.mixed_biases.values.empty())
    weights[kMixedCoefficients] = from_torch(fit_series(start.mixed_biases));
  return weights;
}

at::Tensor log_densities(const at::Tensor& logits, const TorchWeights& weights,
                         std::span<const Sample> samples, const Recipe& recipe, Audience audience) {
  const bool is_teachers = audience == Audience::teacher;
  // An online teacher takes a view for the whole picture.
  const bool is_whole = is_teachers && recipe.has_online_teacher();
  std::vector<std::int64_t> stages;
  std::vector<Interval> across;
  std::vector<Interval> down;
  for (const Sample& sample : samples) {
    stages.push_back(static_cast<std::int64_t>(
        recipe.output_stage_of(is_teachers ? recipe.data.size() : sample.set)));
    across.push_back(is_whole ? Interval{0, 1} : sample.across);
    down.push_back(is_whole ? Interval{0, 1} : sample.down);
  }
  const at::Tensor index = to_device(at::tensor(stages), logits.device());
  const auto own = [&](const char* name) { return weights.at(name).index_select(0, index); };

  const at::Tensor columns = cosines(across, logits.size(3));
  const at::Tensor rows = cosines(down, logits.size(2));
  const at::Tensor mixed = weights.contains(kMixedCoefficients)
                               ? weights.at(kMixedCoefficients)
                               : logits.new_zeros({0, kTerms, kTerms});
  const TorchWeights batched = {
      {stage_weights::kBlur, own(kLogBlur).exp()},
      {stage_weights::kGain, own(kLogGain).exp()},
      {stage_weights::kCentreBias, centre_biases(own(kCoefficients), columns, rows)},
      {stage_weights::kMixedBiases, centre_biases(mixed, columns.unsqueeze(1), rows.unsqueeze(1))}};
  const at::Tensor scores =
      run_in_torch(OutputStage{.refine = 1}.graph(), batched, logits, {}, stage_outputs::kScores)
          .squeeze(1);
  return scores.flatten(1).log_softmax(1).view_as(scores);
}

OutputStage blended_output_stage(const TorchWeights& weights, const Recipe& recipe) {
  std::vector<double> blend(weights.at(kLogBlur).size(0));
  for (std::size_t set = 0; set < recipe.data.size(); ++set)
    blend[recipe.output_stage_of(set)] += recipe.data[set].blend;
  at::Tensor fractions = at::tensor(blend);
  fractions = fractions.div(fractions.sum()).to(weights.at(kLogBlur).options());
  const auto mean = [&](const char* name) {
    return weights.at(name).detach().movedim(0, -1).matmul(fractions);
  };
  const auto to_maps = [](const at::Tensor& coefficients) {
    return from_torch(centre_biases(coefficients, stored_basis(), stored_basis()));
  };

  OutputStage stage{.has_heads = recipe.network_options.heads};
  stage.blur = mean(kLogBlur).exp().item<double>();
  stage.gain = recipe.sharpness * mean(kLogGain).exp().item<double>();
  stage.centre_bias = to_map(to_maps(mean(kCoefficients).mul(recipe.sharpness)));
  if (weights.contains(kMixedCoefficients))
    stage.mixed_biases = to_maps(weights.at(kMixedCoefficients));
  return stage;
}

}  // namespace fovea
