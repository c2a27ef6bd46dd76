#include "backends/cpu/onednn/attention.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "base/thread_pool.h"

namespace fovea::cpu {
namespace {

using Buffer = Program::Buffer;
using Layout = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

// A thread's part of a block's scores fits in its cache.
constexpr std::int64_t kScoresAThread = 1 << 17;

// The primitives for a block of so many queries of one head.
struct Block {
  Layout rows;  // Its part of the queries, and of the result.
  dnnl::matmul::primitive_desc query_key;
  dnnl::softmax_forward::primitive_desc softmax;
  dnnl::matmul::primitive_desc weighted_sum;

  Block(const dnnl::engine& engine, Layout queries, const Layout& keys, const Layout& values)
      : rows(std::move(queries)) {
    const dnnl::memory::dims dims = {rows.get_dims()[0], keys.get_dims()[1]};
    const Layout scores(dims, Type::f32, Tag::ab);
    const Layout weights(dims, rows.get_data_type(), Tag::ab);
    const dnnl::primitive_attr plain = Program::attributes();
    dnnl::primitive_attr scaled = Program::attributes();
    dnnl::post_ops scale;
    scale.append_eltwise(dnnl::algorithm::eltwise_linear,
                         1 / std::sqrt(static_cast<float>(rows.get_dims()[1])), 0);
    scaled.set_post_ops(scale);
    query_key = {engine, rows, keys, scores, scaled};
    softmax = {engine,
               dnnl::prop_kind::forward_inference,
               dnnl::algorithm::softmax_accurate,
               scores,
               weights,
               1,
               plain};
    weighted_sum = {engine, weights, values, rows, plain};
  }
};

}  // namespace

void add_attention(Program& program, std::span<const Buffer> inputs, int heads, const Buffer& out) {
  const dnnl::memory::dims dims = out.layout.get_dims();
  const Type type = out.layout.get_data_type();
  const std::int64_t channels = dims[1];
  const std::int64_t cells = dims[2] * dims[3];
  const std::int64_t width = channels / heads;
  const std::int64_t blocks = (cells * cells - 1) / (kScoresAThread * ThreadLimit::current()) + 1;
  const std::int64_t height = (cells - 1) / blocks + 1;
  const auto rows = [&](std::int64_t count) { return Layout({count, width}, type, {channels, 1}); };

  // Each head's keys and values are packed once, for all of its blocks.
  const Block full(program.engine(), rows(height), {{width, cells}, type, Tag::any},
                   {{cells, width}, type, Tag::any});
  const Buffer keys = program.allocate(full.query_key.weights_desc());
  const Buffer values = program.allocate(full.weighted_sum.weights_desc());
  const Block last(program.engine(), rows((cells - 1) % height + 1), keys.layout, values.layout);
  const Buffer scores = program.allocate(full.softmax.src_desc());
  const Buffer weights = program.allocate(full.softmax.dst_desc());

  for (int head = 0; head < heads; ++head) {
    const auto part = [&](const Buffer& map, const Layout& layout, std::int64_t top) {
      return Buffer{layout, map.offset + (top * channels + head * width) *
                                             dnnl::memory::data_type_size(type)};
    };
    program.add_copy(part(inputs[1], Layout({width, cells}, type, {1, channels}), 0), keys);
    program.add_copy(part(inputs[2], rows(cells), 0), values);
    for (std::int64_t top = 0; top < cells; top += height) {
      const Block& block = top + height < cells ? full : last;
      const Buffer own_scores{block.softmax.src_desc(), scores.offset};
      const Buffer own_weights{block.softmax.dst_desc(), weights.offset};
      program.add_call(block.query_key, {{DNNL_ARG_SRC, part(inputs[0], block.rows, top)},
                                         {DNNL_ARG_WEIGHTS, keys},
                                         {DNNL_ARG_DST, own_scores}});
      program.add_call(block.softmax, {{DNNL_ARG_SRC, own_scores}, {DNNL_ARG_DST, own_weights}});
      program.add_call(block.weighted_sum, {{DNNL_ARG_SRC, own_weights},
                                            {DNNL_ARG_WEIGHTS, values},
                                            {DNNL_ARG_DST, part(out, block.rows, top)}});
    }
  }
  for (const Buffer& buffer : {keys, values, scores, weights}) program.release(buffer);
}

}  // namespace fovea::cpu
