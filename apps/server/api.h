// What the API's calls mean, apart from HTTP.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fovea/batch.h"
#include "fovea/budget.h"
#include "fovea/models.h"
#include "server/media.h"
#include "server/server.h"

namespace fovea::cli {

// A call to predict, crop or regions, by its query.
struct Call {
  std::string model;  // Empty for the server's own.
  std::string name = "upload";
  std::string write;         // The file to answer with. Empty for JSON.
  std::set<Output> outputs;  // That file, if it is one of predict's.
  Questions questions;
  std::string accept;  // The header.

  // Throws Error for an option that the command lacks, or that would name a file.
  Call(std::string_view command, const std::vector<std::pair<std::string, std::string>>& query);
};

class Api {
 public:
  explicit Api(const ServeOptions& options);

  [[nodiscard]] std::vector<ModelInfo> models() const;
  [[nodiscard]] const MemoryBudget& budget() const { return budget_; }

  // Calls `send` while the memory for the answer is still reserved. Throws Error. Several threads
  // may call it at once.
  void answer(Call call, std::string picture, const std::function<void(Answer)>& send);

 private:
  [[nodiscard]] std::string backbone_for(const std::string& name) const;
  Predictor predictor_for(const std::string& name);

  ServeOptions options_;
  Predictor own_;
  MemoryBudget budget_;
  std::mutex mutex_;
  std::map<std::string, Predictor> others_;
};

}  // namespace fovea::cli
