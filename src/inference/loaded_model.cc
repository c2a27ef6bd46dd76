#include "inference/loaded_model.h"

#include <utility>

#include "base/fail.h"
#include "classical/methods.h"

namespace fovea {

LoadedModel::LoadedModel(Model model, const Backend& backend, Precision precision) {
  if (model.method.empty()) {
    const InputStage input = model.input;
    const Postprocessor postprocessor(model.output, backend);
    use(input, LoadedNetwork(std::move(model), backend, precision), postprocessor);
    return;
  }
  const classical::MethodEntry* entry = classical::find_method(model.method);
  if (entry == nullptr)
    fail(ErrorCode::unsupported_format, "it is of the method \"", model.method,
         "\", which this fovea lacks");
  const classical::Method method = entry->load(model.weights, backend);
  input_size_ = method.input_size;
  saliency_ = [method](const Rgb& input, Size /*picture*/, int threads) {
    return Saliency{method.saliency(input, threads)};
  };
}

LoadedModel::LoadedModel(const Model& stages, std::shared_ptr<const PixelNetwork> network,
                         const Backend& backend) {
  use(stages.input, LoadedNetwork(stages.input, std::move(network)),
      Postprocessor(stages.output, backend));
}

void LoadedModel::use(const InputStage& input, const LoadedNetwork& network,
                      const Postprocessor& postprocessor) {
  input_size_ = [input](Size picture) { return input.size_for(picture); };
  saliency_ = [network, postprocessor](Rgb pixels, Size picture, int threads) {
    return postprocessor.run(network.logits(std::move(pixels), threads), picture);
  };
  precision_ = network.precision();
}

Prediction LoadedModel::predict(Rgb input, Size picture, int threads) const {
  auto [map, margin, heads] = saliency_(std::move(input), picture, threads);
  return {std::move(map), picture, std::move(margin), std::move(heads)};
}

void keep_branches(Model& model, const std::vector<int>& numbers, const std::string& name) {
  const Node last = model.graph.nodes().back();
  if (!last.is<op::Mean>()) {
    fail(ErrorCode::invalid_argument, name, ": is not a mean of branches. Leave out ",
         option("branches"), '.');
  }
  std::vector<NodeId> kept;
  for (const int number : numbers) {
    if (number < 1 || number > std::ssize(last.inputs)) {
      fail(ErrorCode::invalid_argument, name, ": has no branch ", number, ". Give 1 to ",
           last.inputs.size(), ".");
    }
    kept.push_back(last.inputs[number - 1]);
  }
  model.graph.mean(kept);
  model.calibration.clear();  // It was of another graph.
}

}  // namespace fovea
