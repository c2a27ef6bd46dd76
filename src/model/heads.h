// Head detection without anchors, after FCOS (Tian et al. 2019): each cell says how near it is to
// the centre of a head, and gives that head's box.
#pragma once

#include <span>
#include <vector>

#include "fovea/head.h"
#include "imgproc/resample.h"
#include "imgproc/tensor.h"

namespace fovea {

// A cell's channels: the logit of its score; the offsets to the centre, across and down, in widths
// and heights of the head; and the logarithms of those two, in cells.
inline constexpr int kHeadChannels = 5;
// A cell with a lower score has no say in any box.
inline constexpr float kLeastVote = 0.15F;

// What a network is to give, as [height, width, kHeadChannels], with each score in place of its
// logit. The cells cover a view of a picture, whose intervals are in fractions of its sides, and
// are negative in length if it is mirrored.
Tensor encode_heads(std::span<const Head> heads, Size picture, Interval across, Interval down,
                    Size cells);

// From the last kHeadChannels of `logits`, which are stretched over `picture`. The surest first.
std::vector<Head> decode_heads(const Tensor& logits, Size picture);

}  // namespace fovea
