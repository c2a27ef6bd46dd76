#pragma once

#include <functional>
#include <span>

#include "backends/cpu/packed_graph.h"
#include "backends/cpu/program.h"

namespace fovea {

// The primitives for one input size, and a place in a workspace for every map. Maps are
// channels-last throughout. A plan runs on as many threads as OneDnnThreads allowed when it was
// made.
class OneDnnPlan {
 public:
  OneDnnPlan(OneDnnNetwork& network, Size input);

  // Calls with different workspaces may overlap.
  Tensor run(const std::function<void(std::span<float>)>& write_input,
             OneDnnProgram::Workspace& workspace) const;

 private:
  class Builder;

  OneDnnProgram program_;
  OneDnnProgram::Buffer input_;
  OneDnnProgram::Buffer output_;
};

}  // namespace fovea
