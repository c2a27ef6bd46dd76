#include "backends/cpu/onednn/plan.h"

namespace fovea::cpu {

Outputs Plan::run(const CompiledGraph::InputWriter& write_input,
                  Program::Workspace& workspace) const {
  std::byte* base = program.prepare(workspace);
  const auto floats = [base](const Program::Buffer& buffer) {
    return std::span(reinterpret_cast<float*>(base + buffer.offset),
                     buffer.layout.get_size() / sizeof(float));
  };
  write_input(floats(input));
  program.run(workspace);

  Outputs results;
  for (const auto& [name, buffer] : outputs) {
    const dnnl::memory::dims dims = buffer.layout.get_dims();
    const std::span<const float> values = floats(buffer);
    results[name] = {{dims[2], dims[3], dims[1]}, {values.begin(), values.end()}};
  }
  return results;
}

}  // namespace fovea::cpu
