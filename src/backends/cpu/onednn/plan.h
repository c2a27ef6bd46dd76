// A graph compiled for one input size: its primitives, and a place in a workspace for every map.
#pragma once

#include <map>
#include <string>

#include "backends/backend.h"
#include "backends/cpu/onednn/program.h"

namespace fovea::cpu {

// Maps are channels-last throughout. It runs on as many threads as OneDnnThreads allowed when it
// was built.
struct Plan {
  Program program;
  Program::Buffer input = {};
  std::map<std::string, Program::Buffer> outputs = {};

  // Calls with different workspaces may overlap.
  Outputs run(const CompiledGraph::InputWriter& write_input, Program::Workspace& workspace) const;
};

}  // namespace fovea::cpu
