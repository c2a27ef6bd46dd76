// `fovea serve`: its options, and the server's life.
#pragma once

#include <memory>
#include <string>

#include "fovea/predictor.h"
#include "server/access.h"

namespace fovea::cli {

struct ServeOptions {
  std::string host = "127.0.0.1";
  int port = 8470;  // 0 for any that is free.
  std::string model = "default";
  PredictorOptions predictor = {};
  ImageOptions image = {};
  int threads = 0;  // Pictures at a time. 0 for every core.
  int max_body_mb = 64;
  int queue = 32;     // Whole uploads beyond those and so many more are turned away.
  int memory_mb = 0;  // As in BatchOptions.
  AccessOptions access = {};
  std::string access_log = {};  // As AccessLog takes it.
};

// The HTTP API and the page: see docs/http.md.
class Server {
 public:
  // Loads the model and takes the port. Throws Error.
  explicit Server(const ServeOptions& options);

  [[nodiscard]] std::string url() const;
  void run();   // Until stop(), and then until the requests that have begun are answered.
  void stop();  // From any other thread.

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace fovea::cli
