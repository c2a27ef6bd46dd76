#include "fovea/batch.h"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <string>
#include <utility>

#include "core/budget.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/parallel.h"
#include "fovea/report.h"
#include "net/digest.h"
#include "predict/batch_plan.h"
#include "predict/footprint.h"
#include "predict/journal.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// All that outputs depend on, beside their picture.
std::string settings_of(const Predictor& predictor, const BatchOptions& options) {
  std::string settings = predictor.fingerprint();
  for (const Output output : options.outputs) settings += message(' ', to_string(output));
  if (const std::optional<CropOptions>& crop = options.questions.crop) {
    for (const CropShape& shape : crop->shapes)
      settings += message(' ', shape.name(), shape.is_size);
    for (const Box box : crop->keep) settings += ' ' + to_string(box);
    settings += message(' ', crop->zoom, crop->format ? extension_of(*crop->format) : "");
  }
  return settings;
}

// All zeros for a file that is missing.
struct FileState {
  std::int64_t bytes = 0;
  std::chrono::nanoseconds modified = {};
  std::chrono::nanoseconds changed = {};

  explicit FileState(const fs::path& file) {
    struct stat own{};
    if (stat(file.c_str(), &own) != 0) return;
    const auto since_1970 = [](timespec time) {
      return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    bytes = own.st_size;
#ifdef __APPLE__
    modified = since_1970(own.st_mtimespec);
    changed = since_1970(own.st_ctimespec);
#else
    modified = since_1970(own.st_mtim);
    changed = since_1970(own.st_ctim);
#endif
  }
};

// In whole seconds, which is all that some copies keep.
std::string stamp_of_outputs(const BatchItem& item) {
  std::string text;
  const auto add = [&](const fs::path& file) {
    const FileState state(file);
    text += message(state.bytes, ' ', state.modified / std::chrono::seconds(1), ' ');
  };
  for (const auto& [output, file] : item.outputs) add(file);
  for (const Crop& crop : item.crops) add(crop.output);
  return stamp_of(text);
}

class Worker {
 public:
  Worker(const Predictor& predictor, const BatchOptions& options, std::size_t pictures, int threads)
      : predictor_(predictor),
        options_(options),
        threads_(threads),
        questions_(options.questions),
        settings_(settings_of(predictor, options)),
        budget_(options.memory_mb) {
    if (options.folder.empty()) return;
    folder_.emplace(options.folder, output_trees(options));
    journal_.emplace(options.folder, options.shard, options.resume, pictures);
  }

  BatchItem process(const Input& input) {
    BatchItem item;
    item.image = input.file;
    try {
      if (journal_) {
        write_outputs(input, *journal_, item);
      } else {
        compute(input, Image::open(input.file, options_.image), item);
      }
    } catch (const Error& error) {
      if (error.code() == ErrorCode::disk_full) throw;
      item.error = about(input.file, error);
    } catch (const std::exception& error) {
      item.error = Error(ErrorCode::internal,
                         message(input.file, ": failed (", error.what(),
                                 "). If memory ran out, give a lower --max-memory-mb."));
    }
    return item;
  }

 private:
  void write_outputs(const Input& input, Journal& journal, BatchItem& item) {
    const FileState state(input.file);  // First, so that a change from now on is noticed.
    Finished now{.analysis = {},
                 .stamp = stamp_of(message(settings_, ' ', fs::absolute(input.file), ' ',
                                           state.bytes, ' ', state.modified.count())),
                 .outputs = {},
                 .changed = state.changed.count()};
    if (const auto earlier = journal.finished(input.name)) {
      item.resumed = restore(input, *earlier, now, item);
      if (item.resumed) return;
    }
    if (options_.vet && journal.died_over(input.name)) {
      const std::scoped_lock lock(vetting_);
      options_.vet(input.file);
    }
    journal.begin(input.name);
    try {
      const Image image = Image::open(input.file, options_.image);
      now.crc = crc_of_file(input.file);
      now.format = format_for(image);
      compute(input, image, item);
    } catch (const Error&) {
      journal.give_up(input.name);
      throw;
    }
    now.analysis = static_cast<const Analysis&>(item);
    now.outputs = stamp_of_outputs(item);
    journal.finish(input.name, now);
  }

  // A copy with its times kept has another ctime, and so has a file that was rewritten in disguise.
  bool restore(const Input& input, const Finished& earlier, const Finished& now,
               BatchItem& item) const {
    if (earlier.stamp != now.stamp || options_.questions.regions) return false;
    fill(item, earlier.analysis, input, earlier.format);
    return earlier.outputs == stamp_of_outputs(item) &&
           (earlier.changed == now.changed || earlier.crc == crc_of_file(input.file));
  }

  [[nodiscard]] FileFormat format_for(const Image& image) const {
    return options_.questions.crop.value_or(CropOptions()).format.value_or(image.format());
  }

  void fill(BatchItem& item, Analysis analysis, const Input& input, FileFormat format) const {
    static_cast<Analysis&>(item) = std::move(analysis);
    for (const Output output : options_.outputs)
      item.outputs[output] = path_of(output, input, options_);
    for (std::size_t i = 0; const CropShape& shape : crop_shapes(options_)) {
      item.crops.at(i++).output = path_of(shape, format, input, options_);
    }
  }

  void compute(const Input& input, const Image& image, BatchItem& item) {
    const Questions questions = questions_.of(input);
    const MemoryBudget::Share memory(
        budget_, footprint(predictor_, image, questions, options_.outputs, journal_.has_value()),
        input.file);
    auto [prediction, analysis] =
        analyse(predictor_, image, input.file, questions, {.threads = threads_});
    fill(item, std::move(analysis), input, format_for(image));
    if (options_.figures) item.figure = regions_figure(item, prediction, image);
    // All are made before any is written, so that a picture that fails leaves nothing.
    std::map<fs::path, std::string> files;
    for (const auto& [output, path] : item.outputs)
      files[path] = encode_output(output, predictor_, prediction, image);
    for (std::size_t i = 0; const CropShape& shape : crop_shapes(options_)) {
      const Crop& crop = item.crops[i++];
      files[crop.output] = encode_crop(image, crop, shape, format_for(image));
    }
    for (const auto& [path, bytes] : files) write_file(path, bytes);
  }

  const Predictor& predictor_;
  const BatchOptions& options_;
  int threads_;
  OwnQuestions questions_;
  std::string settings_;
  MemoryBudget budget_;
  std::optional<OutputFolder> folder_;
  std::optional<Journal> journal_;
  std::mutex vetting_;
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
  Worker worker(predictor, options, pictures.size(), threads / workers);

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
