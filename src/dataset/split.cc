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

// A Dataset holds only what scoring needs, so the table is read again for its other columns.
void read_all_columns(const Dataset& data, Study& study) {
  std::map<std::string, Study::Picture*, std::less<>> by_name;
  for (Study::Picture& picture : study.pictures) by_name[picture.name] = &picture;
  FixationTable rows(data);
  Table& table = rows.cells();
  const Column trial = table.column({"trial"});
  const Column onset = table.column({"onset_ms"});
  const Column duration = table.column({"duration_ms"});
  while (rows.next()) {
    const auto found = by_name.find(data.stimuli[rows.stimulus()].image.filename().string());
    if (found == by_name.end()) continue;  // A picture with no fixation inside it.
    found->second->fixations.push_back({.point = rows.point(),
                                        .observer = study.observers.number_of(rows.observer()),
                                        .trial = study.trials.number_of(table.text(trial)),
                                        .onset_ms = table.optional_number(onset),
                                        .duration_ms = table.optional_number(duration)});
  }
}

Study as_study(const Dataset& data) {
  Study study{.format = "fovea", .sigma_px = data.sigma_px};
  const MapFolder maps(data.folder / "maps");  // Also those that it has beside its fixations.
  for (const Stimulus* stimulus : data.with_gaze()) {
    study.pictures.push_back({.file = stimulus->image,
                              .name = stimulus->image.filename(),
                              .size = stimulus->size,
                              .map = stimulus->map.empty() ? maps.find(*stimulus) : stimulus->map});
  }
  if (data.fixations() > 0) read_all_columns(data, study);
  return study;
}

// Folds are dealt out in turn, and then shuffled, so their sizes differ by at most one.
std::vector<int> deal(std::size_t count, const SplitOptions& options) {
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
  Study study = as_study(data);
  const std::vector<int> folds = deal(count, options);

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
