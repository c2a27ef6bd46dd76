#include "eval/seen.h"

#include <mutex>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "fovea/budget.h"

namespace fovea {

std::vector<std::optional<Seen>> find_seen(const std::vector<Candidate>& candidates,
                                           const Dataset& data, int threads) {
  constexpr std::uint64_t kDecodedBytesAPixel = 16;  // The most that decoding takes.
  const std::vector<const Stimulus*> pictures = data.with_gaze();
  std::vector<std::optional<Seen>> all;
  MemoryBudget budget;
  for (const Candidate& candidate : candidates) {
    all.emplace_back();
    if (!candidate.has_seen) continue;
    Seen& seen = all.back().emplace(Seen{{}, candidate.records_all_pictures});
    std::mutex mutex;
    parallel_for(pictures.size(), resolve_threads(threads), [&](std::size_t i) {
      const Stimulus& stimulus = *pictures[i];
      const MemoryBudget::Reservation memory(budget, kDecodedBytesAPixel * stimulus.size.area(),
                                             stimulus.image);
      if (!candidate.has_seen(stimulus)) return;
      const std::scoped_lock lock(mutex);
      seen.images.insert(stimulus.name);
    });
  }
  return all;
}

Dataset remove_seen(Dataset data, std::vector<std::optional<Seen>>& seen) {
  for (std::optional<Seen>& own : seen) {
    if (!own) continue;
    const std::set<std::string> names = std::exchange(own->images, {});
    std::erase_if(data.stimuli,
                  [&](const Stimulus& stimulus) { return names.contains(stimulus.name); });
  }
  if (data.with_gaze().empty()) {
    fail(ErrorCode::invalid_argument, data.folder,
         ": the models learned from every one of its pictures, which leaves none to score. Give "
         "another data set.");
  }
  return data;
}

}  // namespace fovea
