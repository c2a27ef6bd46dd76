#include "backends/cpu/onednn/program.h"

#include <algorithm>
#include <memory>

#include "backends/cpu/onednn/threads.h"

namespace fovea::cpu {

dnnl::primitive_attr Program::attributes() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

dnnl::memory Program::constant(std::span<const float> values) const {
  dnnl::memory memory(
      {{std::ssize(values)}, dnnl::memory::data_type::f32, dnnl::memory::format_tag::a}, engine_);
  std::ranges::copy(values, static_cast<float*>(memory.get_data_handle()));
  return memory;
}

void Program::add_call(const dnnl::primitive_desc_base& description, Buffers buffers,
                       Constants constants) {
  release(buffers[DNNL_ARG_SCRATCHPAD] = allocate(description.scratchpad_desc()));
  calls_.push_back({dnnl::primitive(description.get()), std::move(buffers), std::move(constants)});
}

void Program::add_copy(const Buffer& from, const Buffer& to) {
  add_call(dnnl::reorder::primitive_desc(engine_, from.layout, engine_, to.layout, attributes()),
           {{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}});
}

std::byte* Program::prepare(Workspace& workspace) const {
  constexpr std::size_t kMostPrograms = 6;
  if (workspace.arguments_.contains(number_)) return workspace.base_;
  if (std::size_t room = arena_.size() + Arena::kAlignment; workspace.bytes_.size() < room) {
    workspace.arguments_.clear();
    workspace.bytes_ = std::vector<std::byte>(room);
    void* start = workspace.bytes_.data();
    workspace.base_ =
        static_cast<std::byte*>(std::align(Arena::kAlignment, arena_.size(), start, room));
  }
  if (workspace.arguments_.size() == kMostPrograms) workspace.arguments_.clear();

  std::vector<Constants> all;
  for (const Call& call : calls_) {
    Constants& arguments = all.emplace_back(call.constants);
    for (const auto& [number, buffer] : call.buffers) {
      arguments.emplace(number,
                        dnnl::memory(buffer.layout, engine_, workspace.base_ + buffer.offset));
    }
  }
  workspace.arguments_[number_] = std::move(all);
  return workspace.base_;
}

void Program::run(const Workspace& prepared) const {
  const std::vector<Constants>& arguments = prepared.arguments_.at(number_);
  dnnl::stream stream = make_stream(engine_);
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    if (calls_[i].on_host) {
      stream.wait();
      calls_[i].on_host(prepared.base_);
    } else {
      calls_[i].primitive.execute(stream, arguments[i]);
    }
  }
  stream.wait();
}

}  // namespace fovea::cpu
