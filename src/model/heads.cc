#include "model/heads.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace fovea {
namespace {

// A score falls from the centre as a Gaussian, whose sigma is this fraction of the head's side,
constexpr double kSpread = 0.25;
constexpr double kLeastSigma = 0.6;  // or so many cells.
constexpr float kLeastScore = 0.35F;
constexpr std::size_t kMostHeads = 200;

// A box along one axis, in cells.
struct Extent {
  double centre = 0;
  double length = 0;

  [[nodiscard]] double overlap(Extent other) const {
    const double reach = (length + other.length) / 2 - std::abs(centre - other.centre);
    return std::max(0.0, std::min({reach, length, other.length}));
  }
};

struct Vote {
  Extent x, y;
  float score;

  [[nodiscard]] double area() const { return x.length * y.length; }
  [[nodiscard]] double overlap(const Vote& other) const {
    return x.overlap(other.x) * y.overlap(other.y);
  }
  [[nodiscard]] double iou(const Vote& other) const {
    return overlap(other) / (area() + other.area() - overlap(other));
  }
};

Extent to_cells(int start, int length, int side, Interval view, int cells) {
  const double scale = cells / (view.length * side);
  return {(start + length / 2.0 - view.start * side) * scale, length * std::abs(scale)};
}

// The highest scores first.
std::vector<Vote> list_votes(const Tensor& logits) {
  const float least_logit = std::log(kLeastVote / (1 - kLeastVote));
  const auto extent = [](std::int64_t cell, float offset, float log_length) {
    const double length = std::exp(std::clamp(log_length, -2.0F, 7.0F));
    return Extent{static_cast<double>(cell) + 0.5 + std::clamp(offset, -1.0F, 1.0F) * length,
                  length};
  };
  std::vector<Vote> votes;
  const std::int64_t width = logits.shape[1];
  for (std::int64_t i = 0; i < logits.shape[0] * width; ++i) {
    const float* own = &logits.values[(i + 1) * logits.shape[2] - kHeadChannels];
    if (own[0] < least_logit) continue;
    votes.push_back({extent(i % width, own[1], own[3]), extent(i / width, own[2], own[4]),
                     1 / (1 + std::exp(-own[0]))});
  }
  std::ranges::stable_sort(votes, std::greater(), &Vote::score);
  return votes;
}

// Box voting (Gidaris & Komodakis 2015): the mean of the boxes that agree with `peak`.
Vote refine(const Vote& peak, std::span<const Vote> votes) {
  Vote mean{{}, {}, peak.score};
  double total = 0;
  for (const Vote& vote : votes) {
    if (vote.iou(peak) < 0.5) continue;
    const double weight = vote.score * vote.score;
    total += weight;
    for (const auto axis : {&Vote::x, &Vote::y}) {
      (mean.*axis).centre = std::lerp((mean.*axis).centre, (vote.*axis).centre, weight / total);
      (mean.*axis).length = std::lerp((mean.*axis).length, (vote.*axis).length, weight / total);
    }
  }
  return mean;
}

}  // namespace

Tensor encode_heads(std::span<const Head> heads, Size picture, Interval across, Interval down,
                    Size cells) {
  Tensor target{{cells.height, cells.width, kHeadChannels},
                std::vector<float>(cells.area() * kHeadChannels)};
  for (const auto& [box, score] : heads) {
    const Extent x = to_cells(box.x, box.width, picture.width, across, cells.width);
    const Extent y = to_cells(box.y, box.height, picture.height, down, cells.height);
    const Point sigma{std::max(kLeastSigma, kSpread * x.length),
                      std::max(kLeastSigma, kSpread * y.length)};
    for (int row = 0; row < cells.height; ++row) {
      const double dy = y.centre - row - 0.5;
      for (int column = 0; column < cells.width && std::abs(dy) < 3 * sigma.y; ++column) {
        const double dx = x.centre - column - 0.5;
        if (std::abs(dx) >= 3 * sigma.x) continue;
        const double own =
            score * std::exp(-0.5 * (std::pow(dx / sigma.x, 2) + std::pow(dy / sigma.y, 2)));
        float* cell = &target.values[(std::size_t{1} * row * cells.width + column) * kHeadChannels];
        if (own <= cell[0]) continue;
        const std::array values{own, dx / x.length, dy / y.length, std::log(x.length),
                                std::log(y.length)};
        std::ranges::transform(values, cell, [](double v) { return static_cast<float>(v); });
      }
    }
  }
  return target;
}

std::vector<Head> decode_heads(const Tensor& logits, Size picture) {
  const std::vector<Vote> votes = list_votes(logits);
  std::vector<Vote> kept;
  for (const Vote& vote : votes) {
    if (vote.score < kLeastScore || kept.size() == kMostHeads) break;
    // Non-maximum suppression, which also drops a box that lies mostly within a surer one.
    const auto suppresses = [&](const Vote& surer) {
      return surer.iou(vote) > 0.3 || surer.overlap(vote) > 0.7 * vote.area();
    };
    if (std::ranges::none_of(kept, suppresses)) kept.push_back(refine(vote, votes));
  }
  const double across = picture.width / static_cast<double>(logits.shape[1]);
  const double down = picture.height / static_cast<double>(logits.shape[0]);
  const auto whole = [](double pixels) {
    return static_cast<int>(std::lround(std::clamp(pixels, -1e9, 1e9)));
  };
  std::vector<Head> heads;
  heads.reserve(kept.size());
  for (const auto& [x, y, score] : kept) {
    heads.push_back(
        {{whole((x.centre - x.length / 2) * across), whole((y.centre - y.length / 2) * down),
          std::max(1, whole(x.length * across)), std::max(1, whole(y.length * down))},
         score});
  }
  return heads;
}

}  // namespace fovea
