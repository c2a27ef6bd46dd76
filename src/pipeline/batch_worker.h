#pragma once

#include <functional>
#include <string>

#include "base/budget.h"
#include "fovea/batch.h"
#include "pipeline/batch_plan.h"
#include "pipeline/journal.h"
#include "pipeline/worker_process.h"

namespace fovea {

// What was made of one picture.
struct Made {
  Analysis analysis = {};
  FileFormat crop_format = FileFormat::png;
  bool was_resumed = false;
  std::string figure = {};

  [[nodiscard]] Message encode() const;
  static Made decode(Message parts);
};

// Takes pictures from file to file. Several threads may use it at once.
class BatchWorker {
 public:
  // `threads` are for each picture. The rest must outlive this.
  BatchWorker(const Predictor& predictor, const BatchOptions& options, Journal& journal,
              int threads);

  Made process(const Input& input);  // Throws Error.

 private:
  Made compute(const Input& input, const Image& image,
               const std::function<void(const Journal::Files&)>& write);

  const Predictor& predictor_;
  const BatchOptions& options_;
  Journal& journal_;
  int threads_;
  OwnQuestions questions_;
  std::string settings_;
  MemoryBudget budget_;
};

// `made`, with the paths of its files.
BatchItem describe_item(Made made, const Input& input, const BatchOptions& options);

}  // namespace fovea
