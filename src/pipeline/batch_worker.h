// A batch's work on one picture: resume it, or decode, predict and write it.
#pragma once

#include <functional>
#include <string>

#include "fovea/batch.h"
#include "fovea/budget.h"
#include "pipeline/batch_plan.h"
#include "pipeline/journal.h"
#include "pipeline/worker_process.h"

namespace fovea {

struct PictureResult {
  Analysis analysis = {};
  std::vector<FileFormat> crop_formats = {};
  bool was_resumed = false;
  std::string figure = {};

  [[nodiscard]] Message encode() const;
  static PictureResult decode(Message parts);
};

// Takes pictures from file to file. Several threads may use it at once.
class BatchWorker {
 public:
  // `threads` are for each picture. The rest must outlive this.
  BatchWorker(const Predictor& predictor, const BatchOptions& options, Journal& journal,
              int threads);

  PictureResult process(const Input& input);  // Throws Error.

 private:
  PictureResult compute(const Input& input, const Image& image,
                        const std::function<void(const Journal::Files&)>& write);

  const Predictor& predictor_;
  const BatchOptions& options_;
  Journal& journal_;
  int threads_;
  QuestionsByInput questions_;
  std::string settings_;
  MemoryBudget budget_;
};

// `result`, with the paths of its files.
BatchItem describe_item(PictureResult result, const Input& input, const BatchOptions& options);

}  // namespace fovea
