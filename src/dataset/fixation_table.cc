#include "dataset/fixation_table.h"

#include <algorithm>
#include <utility>
#include "base/fail.h"

namespace fovea {

FixationTable::FixationTable(const Dataset& data)
    : file_(TextFile::read(data.folder / "fixations.csv", limits::kTable, {.name = ""})),
      table_(Table::open(file_, {"image", "x", "y"})),
      image_(table_.require({"image"})),
      x_(table_.require({"x"})),
      y_(table_.require({"y"})),
      observer_(table_.column(kObserverColumns)) {
  for (std::size_t i = 0; i < data.stimuli.size(); ++i) {
    const std::string name = data.stimuli[i].image.filename();
    indices_[name] = i;
    indices_.emplace(normalise_unicode(name), i);
  }
}

std::size_t FixationTable::stimulus() const {
  const std::string_view name = table_.text(image_);
  auto found = indices_.find(name);
  if (found == indices_.end()) found = indices_.find(normalise_unicode(std::string(name)));
  if (found != indices_.end()) return found->second;
  fail(ErrorCode::not_found, table_.place(), ": there is no picture \"", name, "\" in ",
       file_.path.parent_path() / "images",
       ". Give the file's name, with its extension, and save the table in UTF-8.");
}

std::vector<std::vector<Fixation>> read_all_columns(const Dataset& data, NameTable& observers,
                                                    NameTable& trials) {
  std::vector<std::vector<Fixation>> fixations(data.stimuli.size());
  if (data.fixations() == 0) return fixations;
  FixationTable rows(data);
  Table& table = rows.cells();
  const Column trial = table.column({"trial"});
  const Column onset = table.column({"onset_ms"});
  const Column duration = table.column({"duration_ms"});
  while (rows.next()) {
    fixations[rows.stimulus()].push_back({.point = rows.point(),
                                          .observer = observers.intern(rows.observer()),
                                          .trial = trials.intern(table.text(trial)),
                                          .onset_ms = table.optional_number(onset),
                                          .duration_ms = table.optional_number(duration)});
  }
  return fixations;
}

std::vector<std::vector<Scanpath>> read_scanpaths(const Dataset& data) {
  if (data.observers.empty())
    fail(ErrorCode::invalid_argument, data.folder,
         ": does not tell its observers apart, so it has no scanpaths. Give fixations.csv a column "
         "observer.");
  NameTable observers;
  NameTable trials;
  for (const std::string& name : data.observers) observers.intern(name);
  std::vector<std::vector<Scanpath>> scanpaths;
  for (const std::vector<Fixation>& fixations : read_all_columns(data, observers, trials)) {
    std::map<std::pair<int, int>, Scanpath> by_trial;
    for (const Fixation& fixation : fixations) {
      // Not one who never looked inside any picture, and so is not in the Dataset.
      if (std::cmp_less(fixation.observer, data.observers.size()))
        by_trial[{fixation.observer, fixation.trial}].push_back(fixation);
    }
    std::vector<Scanpath>& own = scanpaths.emplace_back();
    for (auto& [trial, path] : by_trial) {
      const bool is_timed = std::ranges::all_of(
          path, [](const Fixation& fixation) { return fixation.onset_ms.has_value(); });
      if (is_timed) std::ranges::stable_sort(path, {}, &Fixation::onset_ms);
      own.push_back(std::move(path));
    }
  }
  return scanpaths;
}

}  // namespace fovea
