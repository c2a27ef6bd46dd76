#include "fovea/batch.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <string>
#include <system_error>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/names.h"
#include "core/parallel.h"
#include "image/inputs.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// In the order of the enumerators.
constexpr auto kNames =
    std::to_array<std::string_view>({"map", "overlay", "density", "mask", "mit300"});
constexpr auto kExtensions = std::to_array({".png", ".jpg", ".npy", ".png", ".npy"});

fs::path path_of(Output output, const Input& input, const BatchOptions& options) {
  return options.folder / to_string(output) /
         (input.name + kExtensions.at(static_cast<std::size_t>(output)));
}

std::string encode(Output output, const Prediction& prediction, const Image& image,
                   bool is_density) {
  switch (output) {
    case Output::overlay:
      return encode_jpeg(prediction.overlay(image));
    case Output::density:
      return encode_npy(prediction.density());
    case Output::mit300:
      return encode_npy(is_density ? prediction.log_density() : prediction.density());
    case Output::mask:
      return encode_png(prediction.mask());
    case Output::map:
      break;
  }
  return encode_png(prediction.heat_map());
}

void refuse_to_overwrite_inputs(const std::vector<Input>& inputs, const BatchOptions& options) {
  std::set<fs::path> read;
  for (const Input& input : inputs) {
    std::error_code missing;
    read.insert(entry_path(input.file));
    if (fs::is_symlink(input.file, missing)) read.insert(fs::canonical(input.file, missing));
  }
  for (const Input& input : inputs) {
    for (const Output output : options.outputs) {
      const fs::path path = path_of(output, input, options);
      if (read.contains(entry_path(path))) {
        fail(ErrorCode::invalid_argument, path, ": is an input, and would be replaced by the ",
             to_string(output), " of ", input.file, ". Choose another output folder.");
      }
    }
  }
}

std::vector<Input> plan(const std::vector<fs::path>& arguments, const BatchOptions& options) {
  if (options.folder.empty()) fail(ErrorCode::invalid_argument, "Give a folder for the outputs.");
  if (!(options.image.max_megapixels > 0)) {
    fail(ErrorCode::invalid_argument, "the limit is ", options.image.max_megapixels,
         " megapixels. Give one above 0.");
  }
  std::vector<fs::path> skipped = {options.folder};
  for (const std::string_view name : kNames) skipped.push_back(options.folder / name);
  std::vector<Input> inputs = find_inputs(arguments, skipped);
  if (inputs.empty()) {
    fail(ErrorCode::not_found, comma_separated(arguments),
         ": no pictures here. Give JPEG, PNG, WebP, TIFF, AVIF, HEIC or GIF files.");
  }
  refuse_to_overwrite_inputs(inputs, options);
  try {
    make_folder(options.folder);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::disk_full) throw;
    throw Error(ErrorCode::invalid_argument, error.what());
  }
  return inputs;
}

BatchItem process(const Predictor& predictor, const Input& input, const BatchOptions& options,
                  int threads) {
  BatchItem item;
  item.image = input.file;
  try {
    const Image image = Image::open(input.file, options.image);
    const Prediction prediction = predictor.predict(image, {.threads = threads});
    item.size = prediction.size();
    item.focus = prediction.focus();
    // All are made before any is written, so that a picture that fails leaves nothing.
    std::map<Output, std::string> files;
    for (const Output output : options.outputs) {
      files[output] = encode(output, prediction, image, predictor.gives_densities());
    }
    for (const auto& [output, bytes] : files) {
      write_file(item.outputs[output] = path_of(output, input, options), bytes);
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::disk_full) throw;
    const bool named = std::string_view(error.what()).starts_with(input.file.string());
    item.error = named ? error : Error(error.code(), message(input.file, ": ", error.what()));
  } catch (const std::exception& error) {
    item.error = Error(ErrorCode::internal, message(input.file, ": failed (", error.what(),
                                                    "). If memory ran out, try fewer threads."));
  }
  return item;
}

}  // namespace

std::string_view to_string(Output output) { return kNames.at(static_cast<std::size_t>(output)); }

Output parse_output(std::string_view name) { return parse_name<Output>(kNames, name, "output"); }

BatchSummary predict_files(const Predictor& predictor, const std::vector<fs::path>& inputs,
                           const BatchOptions& options) {
  const int threads = resolve_threads(options.threads);
  const std::vector<Input> pictures = plan(inputs, options);
  // Whole pictures divide among threads better than a small network's layers do.
  const int workers = static_cast<int>(std::min<std::size_t>(threads, pictures.size()));

  BatchSummary summary;
  std::map<std::size_t, BatchItem> waiting;  // For a picture before them.
  std::mutex mutex;
  parallel_for(pictures.size(), workers, [&](std::size_t i) {
    BatchItem item = process(predictor, pictures[i], options, threads / workers);
    const std::scoped_lock lock(mutex);
    waiting.emplace(i, std::move(item));
    while (const auto next = waiting.extract(summary.done + summary.failed)) {
      ++(next.mapped().error ? summary.failed : summary.done);
      if (options.on_item) options.on_item(next.mapped(), pictures.size());
    }
  });
  return summary;
}

}  // namespace fovea
