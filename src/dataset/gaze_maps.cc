#include <algorithm>
#include <mutex>
#include <vector>

#include "base/fail.h"
#include "base/parallel.h"
#include "dataset/map_files.h"
#include "fovea/budget.h"
#include "fovea/dataset.h"
#include "fovea/image.h"
#include "io/crc.h"
#include "io/files.h"
#include "metrics/fixation_maps.h"
#include "pipeline/journal.h"

namespace fovea {

double default_sigma(Size picture) { return 24.0 / 1024 * std::max(picture.width, picture.height); }

Prediction recorded_gaze(const Stimulus& stimulus, std::optional<double> sigma_px) {
  constexpr Protocol kProtocol = Protocol::tuebingen;
  const Size size = stimulus.size;
  return Prediction::from_map(
      !stimulus.map.empty()
          ? read_map(stimulus.map)
          : empirical_map(size, count_fixations(size, stimulus.fixations, kProtocol),
                          sigma_px.value_or(default_sigma(size)), kProtocol),
      size);
}

std::size_t write_gaze_maps(const Dataset& data, const GazeMapOptions& options) {
  data.require_gaze();
  if (options.folder.empty()) fail(ErrorCode::invalid_argument, "Give a folder for the maps.");
  const std::vector<const Stimulus*> pictures = data.with_gaze();
  std::size_t done = 0;
  std::mutex mutex;
  MemoryBudget budget;
  const OutputFolder folder(options.folder, {options.folder / "overlay", options.folder / "map"});
  // The prefix keeps recorded gaze and a prediction for the same picture from replacing each other.
  std::vector<Input> inputs;
  inputs.reserve(pictures.size());
  EntryPaths entry_path;
  for (const Stimulus* stimulus : pictures)
    inputs.push_back(
        {stimulus->image, stimulus->name, crc64("gaze on " + entry_path(stimulus->image))});
  Journal journal(options.folder, inputs);
  const FolderLock folder_lock = journal.begin_run();
  parallel_for(pictures.size(), resolve_threads(options.threads), [&](std::size_t i) {
    const Stimulus& stimulus = *pictures[i];
    constexpr std::uint64_t kBytesAPixel = 20;
    const MemoryBudget::Reservation memory(budget, kBytesAPixel * stimulus.size.area(),
                                           stimulus.image);
    const Prediction gaze = recorded_gaze(stimulus, data.sigma_px);
    journal.write_outputs(
        inputs[i], inputs[i].source,
        {{options.folder / "overlay" / (stimulus.name + ".jpg"),
          Image::open(stimulus.image).encode_overlay(gaze.heat_map())},
         {options.folder / "map" / (stimulus.name + ".png"), encode_png(gaze.heat_map())}},
        options.overwrite);
    const std::scoped_lock lock(mutex);
    if (options.on_progress) options.on_progress(++done, pictures.size());
  });
  return pictures.size();
}

}  // namespace fovea
