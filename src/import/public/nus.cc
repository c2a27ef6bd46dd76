// OSIE, and MIT1003 as NUS converted it: one fixations.mat, with a cell for each picture.

#include <algorithm>
#include <cctype>

#include "base/fail.h"
#include "import/public/mat_file.h"
#include "import/public/sets.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// The conversion of MIT1003 has dropped first fixations already, and kept some in (0, 0.5).
void add_trial(const MatValue& subject, int observer, bool is_osie, const fs::path& file,
               Study::Picture& picture) {
  if (subject.count() == 0) return;
  const std::vector<double> xs = subject.field("fix_x").matrix().values;
  const std::vector<double> ys = subject.field("fix_y").matrix().values;
  const std::vector<double> durations = subject.field("fix_duration").matrix().values;
  if (ys.size() != xs.size() || durations.size() != xs.size()) {
    fail(ErrorCode::corrupt, file, ": fix_x, fix_y and fix_duration differ in length for ",
         picture.name, ". Download it again.");
  }
  const auto clamped = [](double value) { return value >= 0 ? std::max(value, 0.5) : value; };
  for (std::size_t i = 0; i < xs.size(); ++i) {
    picture.fixations.push_back({.point = from_matlab(clamped(xs[i]), clamped(ys[i])),
                                 .observer = observer,
                                 .duration_ms = durations[i],
                                 .starts_trial = is_osie && i == 0});
  }
}

}  // namespace

std::vector<Study> read_nus(const Sources& files, const Sources& pictures) {
  // Beside eye/ are files of the same name that hold mouse movements.
  std::vector<fs::path> found = glob_files(files, "eye/fixations.mat");
  if (found.empty()) found = glob_files(files, "fixations.mat");
  if (found.empty()) return {};
  if (found.size() > 1) {
    fail(ErrorCode::invalid_argument, "there are several sets here: ", comma_separated(found),
         ". Give the folder of one.");
  }
  const MatValue entries = MatValue::read(found.front(), {"fixations"});
  const auto picture_stem = [&](std::size_t i) -> std::string {
    return fs::path(entries.cell(i).field("img").text()).stem();
  };
  const bool is_osie =
      std::ranges::all_of(picture_stem(0), [](unsigned char c) { return std::isdigit(c); });
  Study study{.format = is_osie ? "OSIE" : "MIT1003 (NUS conversion)", .sigma_px = 24};
  study.name = is_osie ? "osie" : "mit1003";

  const PicturesByStem by_stem(pictures, {"*stimuli/*", "*"});
  for (std::size_t i = 0; i < entries.count(); ++i) {
    Study::Picture& picture = study.pictures.emplace_back(by_stem.picture(picture_stem(i)));
    const MatValue subjects = entries.cell(i).field("subjects");
    for (std::size_t s = 0; s < subjects.count(); ++s) {
      add_trial(subjects.cell(s), study.observers.intern(std::to_string(s + 1)), is_osie,
                found.front(), picture);
    }
  }
  return {std::move(study)};
}

}  // namespace fovea
