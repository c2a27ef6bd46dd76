#include <map>
#include <utility>

#include "base/fail.h"
#include "base/random.h"
#include "dataset/fixation_table.h"
#include "dataset/map_files.h"
#include "dataset/study.h"
#include "fovea/dataset.h"
#include "io/staged_folder.h"

namespace fovea {
namespace {

Study read_study(const Dataset& data) {
  Study study{.format = "fovea", .sigma_px = data.sigma_px};
  const MapFolder maps(data.folder / "maps");  // Also those that it has beside its fixations.
  auto fixations = read_all_columns(data, study.observers, study.trials);
  for (const Stimulus* stimulus : data.with_gaze()) {
    study.pictures.push_back({.file = stimulus->image,
                              .name = stimulus->image.filename(),
                              .size = stimulus->size,
                              .fixations = std::move(fixations[stimulus - data.stimuli.data()]),
                              .map = stimulus->map.empty() ? maps.find(*stimulus) : stimulus->map});
  }
  return study;
}

// Folds are dealt out in turn, and then shuffled, so their sizes differ by at most one.
std::vector<int> assign_folds(std::size_t count, const SplitOptions& options) {
  std::vector<int> folds(count);
  Random random(options.seed);
  for (std::size_t i = 0; i < count; ++i) {
    folds[i] = static_cast<int>(i % options.folds);
    std::swap(folds[i], folds[random.below(i + 1)]);
  }
  return folds;
}

}  // namespace

std::vector<std::size_t> split_dataset(const Dataset& data, const SplitOptions& options) {
  const std::size_t count = data.with_gaze().size();
  if (options.folds < 2 || std::cmp_greater(options.folds, count)) {
    fail(ErrorCode::invalid_argument, data.folder, ": cannot be split into ", options.folds,
         " folds. Give at least 2, and no more than its pictures with gaze, which are ", count,
         ".");
  }
  const StagedFolder out(options.folder);
  Study study = read_study(data);
  const std::vector<int> folds = assign_folds(count, options);

  std::vector<std::size_t> sizes;
  for (int fold = 0; fold < options.folds; ++fold) {
    std::map<std::string, std::vector<const Study::Picture*>> parts;
    for (std::size_t i = 0; i < count; ++i) {
      parts[folds[i] == fold ? "val" : "train"].push_back(&study.pictures[i]);
    }
    for (const auto& [part, pictures] : parts) {
      const std::string below = message("fold", fold + 1, '/', part);
      study.name = message(data.name, '/', below);
      write_dataset(study, pictures, out.content() / below);
    }
    sizes.push_back(parts["val"].size());
  }
  out.publish();
  return sizes;
}

}  // namespace fovea
