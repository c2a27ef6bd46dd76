#include "train/training_data.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/random.h"
#include "dataset/map_files.h"
#include "fovea/dataset.h"
#include "fovea/image.h"
#include "io/crc.h"
#include "net/digest.h"
#include "train/head_labels.h"
#include "train/synthetic_layouts.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

template <typename T>
std::string digest_values(const std::vector<T>& values) {
  return sha256_hex({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

class SetReader {
 public:
  SetReader(fs::path root, int threads, NoteHandler on_note)
      : root_(std::move(root)), threads_(threads), on_note_(std::move(on_note)) {}

  // `heads` is a table of them, or empty.
  GazeSet read(const std::string& name, bool with_gaze, const fs::path& heads = {}) {
    if (!fs::exists(root_ / name)) {
      fail(ErrorCode::not_found, root_ / name,
           ": no such data set. Give the folder that holds the recipe's sets as ",
           option("data_root"), '.');
    }
    GazeSet set{name, {}};
    const Dataset data = Dataset::open(root_ / name);
    if (with_gaze) {
      data.require_gaze();
      std::ranges::for_each(data.notes, on_note_);
    }
    std::map<std::string, std::vector<Head>> labels;
    if (!heads.empty()) labels = read_head_labels(head_tables_.emplace_back(heads));
    for (const Stimulus& stimulus : data.stimuli) {
      const auto labelled = labels.extract(stimulus.image.filename());
      if (with_gaze && !stimulus.has_gaze()) continue;
      Example& example = set.examples.emplace_back();
      example.size = stimulus.size;
      example.picture = [file = stimulus.image](Size size) { return Image::open(file).rgb(size); };
      if (labelled) example.heads = labelled.mapped();
      pictures_.push_back(stimulus.image);
      if (!with_gaze) continue;
      example.sigma = data.sigma_px.value_or(default_sigma(stimulus.size));
      sigmas_.push_back(example.sigma);
      example.fixations = stimulus.fixations;
      fixations_ += digest_values(stimulus.fixations);
      if (stimulus.map.empty()) continue;
      example.map = [file = stimulus.map] { return converted<float>(read_map(file)); };
      maps_.push_back(stimulus.map);
    }
    if (!labels.empty()) {
      fail(ErrorCode::not_found, heads, ": names ", labels.begin()->first, ", which is not in ",
           data.folder / "images", ". Give each picture's file name.");
    }
    return set;
  }

  // Of all that has been read.
  [[nodiscard]] std::map<std::string, std::string> digests() const {
    return {{"the pictures", digest_files(pictures_)},
            {"the maps", digest_files(maps_)},
            {"the heads", digest_files(head_tables_)},
            {"the fixations", sha256_hex(fixations_)},
            {"the blur", digest_values(sigmas_)}};
  }

 private:
  [[nodiscard]] std::string digest_files(const std::vector<fs::path>& files) const {
    std::vector<std::uint64_t> checksums(files.size());
    parallel_for(files.size(), threads_,
                 [&](std::size_t i) { checksums[i] = file_crc64(files[i]); });
    return digest_values(checksums);
  }

  fs::path root_;
  int threads_;
  NoteHandler on_note_;
  std::vector<fs::path> pictures_;
  std::vector<fs::path> maps_;
  std::vector<fs::path> head_tables_;
  std::string fixations_;
  std::vector<double> sigmas_;
};

fs::path find_head_table(const Recipe& recipe, const Recipe::Data& set, const fs::path& root) {
  fs::path own = root / set.name / "faces.csv";
  if (recipe.network_options.heads && set.heads.empty() && fs::exists(own)) return own;
  return set.heads;
}

GazeSet hold_out(const Recipe& recipe, GazeSet& set) {
  std::vector<Example>& examples = set.examples;
  const auto count = std::lround(recipe.holdout * static_cast<double>(examples.size()));
  if (count == 0 || count == std::ssize(examples)) {
    fail(ErrorCode::invalid_argument, set.name, ": has gaze on ", examples.size(),
         " pictures, too few to hold some out. Give more.");
  }
  Random(recipe.seed).shuffle(examples);
  GazeSet held_out{set.name, {examples.end() - count, examples.end()}};
  examples.erase(examples.end() - count, examples.end());
  return held_out;
}

// Layouts follow from the seed, the other pictures and the machine's fonts. A few show the fonts.
std::string digest_layouts(std::span<const Example> layouts) {
  constexpr std::size_t kFew = 12;
  std::string digests;
  for (const Example& layout : layouts.first(std::min(kFew, layouts.size())))
    digests += digest_values(layout.picture(layout.size).values);
  return sha256_hex(digests);
}

}  // namespace

TrainingData read_training_data(const Recipe& recipe, const fs::path& root, int threads,
                                const NoteHandler& on_note) {
  SetReader reader(root, resolve_threads(threads), on_note);
  TrainingData data;
  for (const Recipe::Data& set : recipe.data) {
    if (set.layouts == 0) {
      data.train.push_back(reader.read(set.name, set.gaze, find_head_table(recipe, set, root)));
      continue;
    }
    data.train.push_back({set.name, make_layouts(set.layouts, data.train, recipe.seed)});
    data.digests["the layouts"] = digest_layouts(data.train.back().examples);
  }
  for (const std::string& name : recipe.validation)
    data.validation.push_back(reader.read(name, true));
  for (std::size_t set = 0; set < recipe.data.size() && recipe.holdout > 0; ++set) {
    if (recipe.data[set].gaze) data.validation.push_back(hold_out(recipe, data.train[set]));
  }
  data.digests.merge(reader.digests());
  return data;
}

}  // namespace fovea
