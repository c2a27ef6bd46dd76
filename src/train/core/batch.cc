#include "train/core/batch.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cstdint>

#include "model/heads.h"

namespace fovea {

at::Tensor stack_pictures(std::span<const Rgb* const> pictures, const Normalisation& normalisation,
                          const at::TensorOptions& options) {
  const Size size = pictures.front()->size;
  // They travel as bytes, which are a quarter of the floats.
  const at::Tensor bytes =
      at::empty({std::ssize(pictures), size.height, size.width, 3},
                at::dtype(at::kByte).pinned_memory(options.device().is_cuda()));
  auto* out = bytes.data_ptr<std::uint8_t>();
  at::parallel_for(0, std::ssize(pictures), 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i)
      std::ranges::copy(pictures[i]->values, out + i * bytes.stride(0));
  });
  const auto row = [&](const std::array<float, 3>& channels) {
    return to_device(
        to_torch({{3}, {channels.begin(), channels.end()}}).mul(255).repeat(size.width),
        options.device());
  };
  const at::Tensor levels = to_device(bytes, options.device()).flatten(2).to(at::kFloat);
  return levels.sub_(row(normalisation.mean))
      .div_(row(normalisation.deviation))
      .to(options)
      .view(bytes.sizes())
      .permute({0, 3, 1, 2});
}

at::Tensor stack_maps(Map Sample::* member, std::span<const Sample> samples, at::Device device) {
  const Size size = (samples.front().*member).size;
  const at::Tensor batch = at::empty({std::ssize(samples), size.height, size.width});
  for (auto* out = batch.data_ptr<float>(); const Sample& sample : samples)
    out = std::ranges::copy((sample.*member).values, out).out;
  return to_device(batch, device);
}

at::Tensor stack_features(std::vector<Tensor> Sample::* member, std::size_t index,
                          std::span<const Sample> samples, const at::TensorOptions& options) {
  Shape shape = (samples.front().*member).at(index).shape;
  shape[0] = std::ssize(samples);
  const at::Tensor batch = at::empty(shape, options);
  for (std::int64_t i = 0; const Sample& sample : samples) {
    // They are only read. A copy first would double the time of a readout's step.
    auto* values = const_cast<float*>((sample.*member).at(index).values.data());
    batch[i++].copy_(at::from_blob(values, batch.sizes().slice(1)));
  }
  return batch.permute({0, 3, 1, 2});
}

SoftTargets stack_soft_targets(std::span<const Sample> samples, at::Device device) {
  const Size size = samples.front().teacher.size;
  const at::Tensor heads = at::empty({std::ssize(samples), size.height, size.width, kHeadChannels});
  Tensor has_heads{{std::ssize(samples)}, {}};
  for (auto* out = heads.data_ptr<float>(); const Sample& sample : samples) {
    float* const end = out + heads.stride(0);
    std::fill(std::ranges::copy(sample.heads.values, out).out, end, 0.0F);
    has_heads.values.push_back(sample.heads.values.empty() ? 0 : 1);
    out = end;
  }
  return {stack_maps(&Sample::teacher, samples, device),
          to_device(heads, device).permute({0, 3, 1, 2}), to_device(to_torch(has_heads), device)};
}

}  // namespace fovea
