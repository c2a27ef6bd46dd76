// Predicts on many files at once, and writes their outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/analysis.h"
#include "fovea/error.h"
#include "fovea/predictor.h"

namespace FOVEA_API fovea {

// Each is written to FOLDER/KIND/NAME.EXTENSION, at the picture's size.
enum class Output : std::uint8_t {
  map,      // .png: Prediction::heat_map()
  overlay,  // .jpg: Prediction::overlay()
  density,  // .npy: Prediction::density()
  mask,     // .png: Prediction::mask()
  mit300,   // .npy: Prediction::log_density() or a plain map, as that benchmark takes them
};

std::string_view to_string(Output output);
Output parse_output(std::string_view name);  // Throws Error for an unknown name.

// The bytes of its file. `prediction` is what `predictor` gave for `image`.
std::string encode_output(Output output, const Predictor& predictor, const Prediction& prediction,
                          const Image& image);

// What became of one input.
struct BatchItem : Analysis {
  std::filesystem::path image;
  std::optional<Error> error = {};  // If set, only `image` means anything.
  std::map<Output, std::filesystem::path> outputs = {};
  bool resumed = false;     // Whether an earlier run had written them.
  std::string figure = {};  // For regions_report().
};

// An item's `figure`.
std::string regions_figure(const BatchItem& draft, const Prediction& prediction,
                           const Image& image);

// One of `count` parts of a batch. A picture's part follows from its relative path.
struct Shard {
  int index = 0;
  int count = 1;

  static Shard parse(std::string_view text);  // "I/N". Throws Error.
};

struct BatchOptions {
  std::filesystem::path folder;  // For the outputs and the crops. Empty for no files.
  std::set<Output> outputs = {Output::map, Output::overlay};
  int threads = 0;  // 0 for every core.
  ImageOptions image = {};
  // Called for each picture, in the order of the inputs, by one thread at a time.
  std::function<void(const BatchItem& item, std::size_t total)> on_item = {};
  Questions questions = {};
  bool figures = false;  // Whether items get a `figure`.
  Shard shard = {};
  // Whether to skip the pictures that a run with the same model and options has written, and
  // that have not changed since.
  bool resume = false;
  // What the pictures in flight may take together, whatever the threads. 0 for the default that
  // docs/reliability.md gives.
  int memory_mb = 0;
  // Whether to replace files that the folder's journal does not know as this picture's.
  bool overwrite = false;
  // Whether the outputs of an input that is a file are named by its path, and not by its name
  // alone.
  bool keep_folders = false;
  // Whether to work in a fork of this process, so that a picture which crashes or hangs its decoder
  // is only an item that failed. No other thread may use fovea or libvips meanwhile.
  bool supervise = false;
};

struct BatchSummary {
  std::size_t done = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;  // Pictures of the user's own that lie in the outputs' folders.
};

// A path on each line, or between NULs. `file` may be a pipe, or "-" for stdin. Throws Error.
std::vector<std::filesystem::path> read_path_list(const std::string& file);

// Predicts on files, and on the pictures in folders, and writes the outputs: see docs/predict.md. A
// picture that fails is reported and the batch goes on. Throws Error for a wrong call, before
// anything is written, and for a full disk.
BatchSummary predict_files(const Predictor& predictor,
                           const std::vector<std::filesystem::path>& inputs,
                           const BatchOptions& options);

// Crops one picture into one file, whose extension gives its format. "-" is standard input or
// output, and an empty `output` is none. It takes the options' crop, threads, limits, `overwrite`
// and `supervise`. A picture that fails is in the result. Throws Error for a wrong call.
BatchItem crop_file(const Predictor& predictor, const std::filesystem::path& input,
                    const std::filesystem::path& output, const BatchOptions& options);

// Whether `output` is "-", or is named as a picture is and is no folder.
bool names_one_file(const std::filesystem::path& output);

}  // namespace FOVEA_API fovea
