#include "model/output_stage.h"

#include <cmath>

#include "base/fail.h"
#include "graph/weights.h"

namespace fovea {
namespace {

using namespace stage_outputs;
using namespace stage_weights;

// Applies operators to one map, one after another.
class Chain {
 public:
  Chain(Graph& graph, NodeId start) : graph_(graph), end_(start) {}

  Chain& then(const op::Postprocess& step, const char* weight = "") {
    end_ = graph_.apply(step, {end_}, weight);
    return *this;
  }
  Chain& upsample(int factor, Interpolation interpolation = Interpolation::cubic) {
    return factor > 1 ? then(op::Upsample{factor, interpolation}) : *this;
  }
  Chain& output(const char* name) {
    graph_.name_output(name, end_);
    return *this;
  }

 private:
  Graph& graph_;
  NodeId end_;
};

void add_mask(const OutputStage& stage, Chain& logits) {
  Chain margin = logits.then(op::LogOdds{});
  logits.then(op::Affine{.shift = -stage.shift}).output(kLogOdds);
  margin.then(op::Affine{.shift = -stage.threshold});
  if (stage.kind == OutputKind::soft_mask) {
    margin.output(kMargin);
    logits.upsample(stage.refine, Interpolation::linear).then(op::Sigmoid{}).output(kMap);
    return;
  }
  Chain mask = margin.then(op::Step{});
  margin.then(op::Affine{.shift = -0.5}).output(kMargin);
  mask.then(op::GaussianBlur{.border = Border::zero, .truncate = 2}, kBlur).output(kMap);
}

}  // namespace

void OutputStage::validate() const {
  const bool sound = blur >= 0 && blur <= 256 && std::isfinite(gain) && std::isfinite(shift) &&
                     std::isfinite(threshold) && std::isfinite(offset) && refine >= 1 &&
                     refine <= 16 &&
                     (kind == OutputKind::density || (mixed_biases.values.empty() && !has_heads));
  if (!sound) fail(ErrorCode::corrupt, "its output stage is out of range");
}

Graph OutputStage::graph() const {
  Graph graph(logits_a_cell());
  Chain x(graph, Graph::kInput);
  switch (kind) {
    case OutputKind::density:
      x.then(op::MixBiases{}, kMixedBiases).output(kMixed);
      x.then(op::GaussianBlur{Border::renormalise}, kBlur).upsample(refine);
      x.then(op::Gain{}, kGain).then(op::AddCentreBias{}, kCentreBias).output(kScores);
      x.then(op::SpatialSoftmax{}).output(kMap);
      break;
    case OutputKind::sigmoid:
      x.then(op::Sigmoid{}).upsample(refine).then(op::Clip{}).output(kMap);
      break;
    case OutputKind::stretched:
      x.then(op::GaussianBlur{Border::mirror}, kBlur).then(op::SubtractMin{}).output(kMap);
      break;
    case OutputKind::clipped:
      x.then(op::Affine{kClippedScale, offset}).output(kLevel).then(op::Clip{}).upsample(refine);
      x.then(op::GaussianBlur{Border::mirror}, kBlur).then(op::Clip{}).output(kMap);
      break;
    case OutputKind::soft_mask:
    case OutputKind::hard_mask:
      add_mask(*this, x);
      break;
  }
  return graph;
}

Weights OutputStage::weights() const {
  const auto scalar = [](double value) { return Tensor{{}, {static_cast<float>(value)}}; };
  const int cells_a_logit = kind == OutputKind::clipped ? refine : 1;  // Where the blur comes.
  return {{kBlur, scalar(blur * cells_a_logit)},
          {kGain, scalar(gain)},
          {kCentreBias, to_tensor(centre_bias)},
          {kMixedBiases, mixed_biases}};
}

void store_biases(const OutputStage& stage, Weights& tensors) {
  tensors[kCentreBias] = to_tensor(stage.centre_bias);
  if (!stage.mixed_biases.values.empty()) tensors[kMixedBiases] = stage.mixed_biases;
}

void take_biases(Weights& tensors, OutputStage& stage) {
  const auto take = [&](const char* name) {
    Tensor taken =
        find_weight(tensors, name, tensors.contains(name) ? tensors[name].shape : Shape());
    tensors.erase(name);
    return taken;
  };
  stage.centre_bias = to_map(take(kCentreBias));
  if (!tensors.contains(kMixedBiases)) return;
  stage.mixed_biases = take(kMixedBiases);
  if (stage.mixed_biases.shape.size() != 3 || stage.mixed_biases.values.empty())
    fail(ErrorCode::corrupt, "its tensor ", kMixedBiases, " is not a stack of maps");
}

}  // namespace fovea
