// What our two decoders share.
#pragma once

#include <string>

#include "networks/network.h"

namespace fovea {

// A depthwise-separable 5x5 conv between two ReLUs.
NodeId separable_block(Graph& g, const std::string& name, NodeId x, int channels);

// A residual squeeze-and-excite block (Hu et al. 2018). It starts by damping each feature as far as
// the picture is full of it, so that what is rare stands out, as in Itti's normalisation.
NodeId context_block(Network& network, const std::string& name, NodeId x);

// A last conv, which gives so many channels of logits and then, if asked, those of heads.
NodeId output_conv(Network& network, const std::string& name, NodeId x, int logits, bool heads);

// The stage that reads what a decoder with these options gives, before it is trained.
OutputStage untrained_output_stage(const NetworkOptions& options);

}  // namespace fovea
