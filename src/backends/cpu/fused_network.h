// Runs a packed network on our own kernels. Nothing is compiled, so any size runs at once.
#pragma once

#include <utility>

#include "backends/backend.h"
#include "backends/cpu/packed_network.h"
#include "backends/cpu/recent.h"

namespace fovea::cpu {

class FusedNetwork : public PixelNetwork {
 public:
  explicit FusedNetwork(PackedNetwork packed) : owned_(std::move(packed)), packed_(owned_.data()) {}
  explicit FusedNetwork(const CacheLine* packed) : packed_(packed) {}  // It outlives this.

  [[nodiscard]] Tensor logits(const Rgb& pixels, int threads) const override;
  [[nodiscard]] Precision precision() const override { return Precision::int8; }

 private:
  PackedNetwork owned_;
  const CacheLine* packed_;
  mutable Pool<std::vector<CacheLine>> workspaces_;
};

}  // namespace fovea::cpu
