#include "train/core/online_teacher.h"

#include <ATen/ops/_upsample_bilinear2d_aa.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/upsample_bilinear2d.h>
#include <ATen/ops/where.h>
#include <c10/core/GradMode.h>

#include <cmath>
#include <vector>

#include "model/heads.h"

namespace fovea {
namespace {

// From a network's last channels to a target on other cells.
at::Tensor resample_heads(const at::Tensor& logits, at::IntArrayRef cells) {
  const at::Tensor own =
      at::upsample_bilinear2d(logits.slice(1, -kHeadChannels), cells, /*align_corners=*/false);
  const at::Tensor score = own.slice(1, 0, 1).sigmoid();
  const auto log_ratio = [&](std::int64_t axis) {
    return std::log(static_cast<double>(own.size(axis)) / static_cast<double>(logits.size(axis)));
  };
  // The box of a cell that has no vote means nothing.
  return at::cat({score.mul(score.gt(kLeastVote)), own.slice(1, 1, 3),
                  own.slice(1, 3, 4).add(log_ratio(3)), own.slice(1, 4).add(log_ratio(2))},
                 1);
}

}  // namespace

OnlineTeacher::OnlineTeacher(const Model& model, const at::TensorOptions& options)
    : graph_(model.graph),
      normalisation_(model.input.normalisation()),
      output_(model.output),
      options_(options),
      weights_(to_torch(model.weights, options.device())) {
  output_.refine = 1;
}

void OnlineTeacher::label(std::span<const Sample> samples, const Recipe& recipe,
                          SoftTargets& targets) const {
  const c10::NoGradGuard no_gradients;
  std::vector<const Rgb*> pictures;
  Tensor wanted{{std::ssize(samples)}, {}};
  for (const Sample& sample : samples) {
    pictures.push_back(&sample.for_teacher);
    wanted.values.push_back(recipe.data[sample.set].distilled ? 1 : 0);
  }
  const at::Tensor is_wanted = to_device(to_torch(wanted), options_.device());
  const at::Tensor logits =
      run_in_torch(graph_, weights_, stack_pictures(pictures, normalisation_, options_));

  const at::IntArrayRef cells = targets.heads.sizes().slice(2);
  const at::Tensor map =
      run_in_torch(output_.graph(), to_torch(output_.weights()), logits, {}, stage_outputs::kMap);
  const at::Tensor density =
      at::_upsample_bilinear2d_aa(map, cells, /*align_corners=*/false).squeeze(1);
  targets.density = density.mul(is_wanted.div(density.sum({1, 2})).view({-1, 1, 1}));
  if (!output_.has_heads) return;
  targets.heads = at::where(targets.has_heads.gt(0).view({-1, 1, 1, 1}), targets.heads,
                            resample_heads(logits, cells));
  targets.has_heads = targets.has_heads.maximum(is_wanted);
}

}  // namespace fovea
