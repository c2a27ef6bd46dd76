#include "fovea/batch.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "fovea/supervisor.h"
#include "io/files.h"
#include "pipeline/batch_plan.h"
#include "pipeline/batch_worker.h"
#include "pipeline/output_names.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// All that opens a picture, in a worker process if the options ask for one. That is a fork, so a
// request need only give an input's index.
class Runner {
 public:
  Runner(BatchWorker& worker, const std::vector<Input>& inputs, const BatchOptions& options,
         int threads)
      : worker_(worker), inputs_(inputs), options_(options) {
    if (!options.supervise) return;
    supervisor_.emplace(threads, [this](const Message& request, const auto& reply) {
      reply(run_here(std::stoull(request.at(0)), request.size() > 1).encode());
    });
  }

  Size read_size(std::size_t input) { return run(input, true).analysis.size; }

  BatchItem process(std::size_t index) {
    const Input& input = inputs_[index];
    try {
      return describe_item(run(index, false), input, options_);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::disk_full) throw;
      return {{}, input.file, prefix_with_file(input.file, error)};
    } catch (const std::exception& error) {
      return {{},
              input.file,
              Error(ErrorCode::internal,
                    message(input.file, ": failed (", error.what(),
                            "). If memory ran out, give a lower ", option("memory_mb"), "."))};
    }
  }

  [[nodiscard]] bool has_lost_a_worker() const {
    return supervisor_ && supervisor_->has_lost_a_worker();
  }

 private:
  PictureResult run(std::size_t input, bool is_for_size) {
    if (!supervisor_) return run_here(input, is_for_size);
    Message request = {std::to_string(input)};
    if (is_for_size) request.emplace_back("size");
    return PictureResult::decode(supervisor_->run(request));
  }

  PictureResult run_here(std::size_t input, bool is_for_size) {
    if (!is_for_size) return worker_.process(inputs_[input]);
    return {{Image::open(inputs_[input].file, options_.image).size(), {}}};
  }

  BatchWorker& worker_;
  const std::vector<Input>& inputs_;
  const BatchOptions& options_;
  std::optional<Supervisor> supervisor_;
};

BatchSummary process_in_order(Runner& runner, const std::vector<std::size_t>& inputs, int threads,
                              const BatchOptions& options) {
  BatchSummary summary;
  std::map<std::size_t, BatchItem> waiting;  // For a picture before them.
  std::mutex mutex;
  parallel_for(inputs.size(), threads, [&](std::size_t i) {
    BatchItem item = runner.process(inputs[i]);
    const std::scoped_lock lock(mutex);
    waiting.emplace(i, std::move(item));
    while (const auto next = waiting.extract(summary.done + summary.failed)) {
      ++(next.mapped().error ? summary.failed : summary.done);
      if (options.on_item) options.on_item(next.mapped(), inputs.size());
    }
  });
  return summary;
}

}  // namespace

std::string encode_output(Output output, const Predictor& predictor, const Prediction& prediction,
                          const Image& image) {
  switch (output) {
    case Output::overlay:
      return image.encode_overlay(prediction.heat_map());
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
  FoundInputs found = find_batch_inputs(inputs, options);
  std::vector<Input>& all = found.inputs;
  const std::vector<std::size_t> own = select_shard(all, options.shard);
  const Shard shard = options.shard;
  Journal journal(options.folder, all, shard.count > 1 ? std::optional(shard.index) : std::nullopt);
  name_outputs(all, journal);  // Of every shard, so that no two write one file.
  refuse_to_overwrite_inputs(all, options);

  // Whole pictures divide among threads better than a small network's layers do.
  const int at_once = static_cast<int>(std::clamp<std::size_t>(own.size(), 1, threads));
  BatchWorker worker(predictor, options, journal, threads / at_once);
  Runner runner(worker, all, options, at_once);
  check_boxes(all, options.questions, [&](std::size_t input) { return runner.read_size(input); });
  if (options.folder.empty()) return process_in_order(runner, own, at_once, options);

  make_output_folder(options.folder);
  const OutputFolder folder(options.folder, output_trees(options));
  const FolderLock lock = journal.begin_run();
  BatchSummary summary = process_in_order(runner, own, at_once, options);
  if (shard.count == 1)
    summary.skipped = found.skipped;  // Other shards' outputs may be too new to know.
  if (runner.has_lost_a_worker()) folder.sweep();
  return summary;
}

}  // namespace fovea
