#include "fovea/batch.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <system_error>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/parallel.h"
#include "fovea/report.h"
#include "predict/batch_plan.h"
#include "predict/journal.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

class Worker {
 public:
  Worker(const Predictor& predictor, const BatchOptions& options, int threads)
      : predictor_(predictor), options_(options), threads_(threads) {
    if (options.folder.empty()) return;
    journal_.emplace(options.folder, options.shard, options.resume);
    settings_ = predictor.fingerprint();
    for (const Output output : options.outputs) settings_ += message(' ', to_string(output));
    if (const std::optional<CropOptions>& crop = options.questions.crop) {
      for (const CropShape& shape : crop->shapes)
        settings_ += message(' ', shape.name(), shape.is_size);
      for (const Box box : crop->keep) settings_ += ' ' + to_string(box);
      settings_ += message(' ', crop->zoom, crop->format ? extension_of(*crop->format) : "");
    }
  }

  BatchItem process(const Input& input) {
    BatchItem item;
    item.image = input.file;
    try {
      const std::string stamp = stamp_of(input);  // First, so that a change from now on is noticed.
      const Image image = Image::open(input.file, options_.image);
      if (!restore(input, image, stamp, item)) compute(input, image, stamp, item);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::disk_full) throw;
      item.error = about(input.file, error);
    } catch (const std::exception& error) {
      item.error = Error(ErrorCode::internal, message(input.file, ": failed (", error.what(),
                                                      "). If memory ran out, try fewer threads."));
    }
    return item;
  }

 private:
  [[nodiscard]] std::string stamp_of(const Input& input) const {
    std::error_code missing;
    return message(settings_, ' ', fs::absolute(input.file), ' ',
                   fs::file_size(input.file, missing), ' ',
                   static_cast<std::int64_t>(
                       fs::last_write_time(input.file, missing).time_since_epoch().count()));
  }

  [[nodiscard]] FileFormat format_for(const Image& image) const {
    return options_.questions.crop.value_or(CropOptions()).format.value_or(image.format());
  }

  void fill(BatchItem& item, Analysis analysis, const Input& input, const Image& image) const {
    static_cast<Analysis&>(item) = std::move(analysis);
    for (const Output output : options_.outputs)
      item.outputs[output] = path_of(output, input, options_);
    for (std::size_t i = 0; const CropShape& shape : crop_shapes(options_)) {
      item.crops.at(i++).output = path_of(shape, format_for(image), input, options_);
    }
  }

  bool restore(const Input& input, const Image& image, const std::string& stamp,
               BatchItem& item) const {
    if (!journal_ || !options_.resume || options_.questions.regions) return false;
    std::optional<Analysis> earlier = journal_->finished(input.name, stamp);
    if (!earlier) return false;
    fill(item, std::move(*earlier), input, image);
    item.resumed =
        std::ranges::all_of(item.outputs,
                            [](const auto& output) { return fs::exists(output.second); }) &&
        std::ranges::all_of(item.crops, [](const Crop& crop) { return fs::exists(crop.output); });
    return item.resumed;
  }

  void compute(const Input& input, const Image& image, const std::string& stamp, BatchItem& item) {
    auto [prediction, analysis] =
        analyse(predictor_, image, input.file, options_.questions, {.threads = threads_});
    fill(item, std::move(analysis), input, image);
    if (options_.figures) item.figure = regions_figure(item, prediction, image);
    if (!journal_) return;
    // All are made before any is written, so that a picture that fails leaves nothing.
    std::map<fs::path, std::string> files;
    for (const auto& [output, path] : item.outputs)
      files[path] = encode_output(output, predictor_, prediction, image);
    for (std::size_t i = 0; const CropShape& shape : crop_shapes(options_)) {
      const Crop& crop = item.crops[i++];
      files[crop.output] = encode_crop(image, crop, shape, format_for(image));
    }
    journal_->begin(input.name);
    for (const auto& [path, bytes] : files) write_file(path, bytes);
    journal_->finish(input.name, stamp, item);
  }

  const Predictor& predictor_;
  const BatchOptions& options_;
  int threads_;
  std::optional<Journal> journal_;
  std::string settings_;
};

}  // namespace

std::string encode_output(Output output, const Predictor& predictor, const Prediction& prediction,
                          const Image& image) {
  switch (output) {
    case Output::overlay:
      return encode_jpeg(prediction.overlay(image));
    case Output::density:
      return encode_npy(prediction.density());
    case Output::mit300:
      return encode_npy(predictor.gives_densities() ? prediction.log_density()
                                                    : prediction.density());
    case Output::mask:
      return encode_png(prediction.mask());
    case Output::map:
      break;
  }
  return encode_png(prediction.heat_map());
}

BatchSummary predict_files(const Predictor& predictor, const std::vector<fs::path>& inputs,
                           const BatchOptions& options) {
  const int threads = resolve_threads(options.threads);
  const std::vector<Input> pictures = plan_batch(inputs, options);
  // Whole pictures divide among threads better than a small network's layers do.
  const int workers = static_cast<int>(std::clamp<std::size_t>(pictures.size(), 1, threads));
  Worker worker(predictor, options, threads / workers);

  BatchSummary summary;
  std::map<std::size_t, BatchItem> waiting;  // For a picture before them.
  std::mutex mutex;
  parallel_for(pictures.size(), workers, [&](std::size_t i) {
    BatchItem item = worker.process(pictures[i]);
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
