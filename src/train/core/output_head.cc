#include "train/core/output_head.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/tensor.h>

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "train/core/losses.h"

namespace fovea {
namespace {

constexpr const char* kLogBlur = "output.log_blur";
constexpr const char* kLogGain = "output.log_gain";
constexpr const char* kCoefficients = "output.centre_bias";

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

at::Tensor centre_biases(const at::Tensor& coefficients, const at::Tensor& across,
                         const at::Tensor& down) {
  // Damping the finer terms makes them learn more slowly than the broad ones.
  const at::Tensor term = at::arange(kTerms, coefficients.options());
  const at::Tensor damped = coefficients.div(term.add(term.unsqueeze(1)).add(1));
  return down.to(damped.device()).matmul(damped).matmul(across.to(damped.device()).mT());
}

}  // namespace

Weights initial_output_weights(std::size_t sets) {
  const auto count = static_cast<std::int64_t>(sets);
  Tensor bias{{count, kTerms, kTerms}, std::vector<float>(sets * kTerms * kTerms)};
  for (std::size_t set = 0; set < sets; ++set) {
    // -cos(2 pi x) - cos(2 pi y): a broad hill in the middle.
    const std::size_t first = set * kTerms * kTerms;
    bias.values[first + 2] = bias.values[first + 2 * kTerms] = -1.5F;
  }
  return {{kLogBlur, {{count}, std::vector<float>(sets)}},
          {kLogGain, {{count}, std::vector<float>(sets)}},
          {kCoefficients, bias}};
}

at::Tensor log_densities(const at::Tensor& logits, const TorchWeights& weights,
                         std::span<const Sample> samples, std::optional<std::size_t> set) {
  std::vector<std::int64_t> sets;
  std::vector<Interval> across;
  std::vector<Interval> down;
  for (const Sample& sample : samples) {
    sets.push_back(static_cast<std::int64_t>(set.value_or(sample.set)));
    across.push_back(sample.across);
    down.push_back(sample.down);
  }
  const at::Tensor index = at::tensor(sets).to(logits.device());
  const auto own = [&](const char* name) { return weights.at(name).index_select(0, index); };

  const std::int64_t height = logits.size(1);
  const std::int64_t width = logits.size(2);
  const TorchWeights batched = {
      {stage_weights::kBlur, own(kLogBlur).exp()},
      {stage_weights::kGain, own(kLogGain).exp()},
      {stage_weights::kCentreBias,
       centre_biases(own(kCoefficients), cosines(across, width), cosines(down, height))}};
  const at::Tensor scores = run_in_torch(OutputStage{.refine = 1}.graph(), batched,
                                         logits.unsqueeze(1), {}, stage_outputs::kScores)
                                .squeeze(1);
  return scores.flatten(1).log_softmax(1).view_as(scores);
}

OutputStage blended_output_stage(const TorchWeights& weights, std::span<const double> blend) {
  at::Tensor fractions = at::tensor(at::ArrayRef(blend.data(), blend.size()));
  fractions = fractions.div(fractions.sum()).to(weights.at(kLogBlur).options());
  const auto mean = [&](const char* name) {
    return weights.at(name).detach().movedim(0, -1).matmul(fractions);
  };
  const Interval whole{0, 1};
  const at::Tensor basis = cosines({&whole, 1}, kStoredSide);

  OutputStage stage;
  stage.blur = mean(kLogBlur).exp().item<double>();
  stage.gain = mean(kLogGain).exp().item<double>();
  stage.centre_bias = to_map(from_torch(centre_biases(mean(kCoefficients), basis, basis)[0]));
  return stage;
}

at::Tensor log_likelihood_gain(Map Sample::* distribution, const at::Tensor& log_densities,
                               std::span<const Sample> samples) {
  const at::Tensor flat = log_densities.flatten(1);
  const at::Tensor target = stack_maps(distribution, samples, flat.device()).flatten(1);
  return flat.add(std::log(static_cast<double>(flat.size(1)))).mul(target).sum(1);
}

}  // namespace fovea
