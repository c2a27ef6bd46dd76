// A line of JSON for each request.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "server/http.h"

namespace fovea::cli {

// The request's own id if that is fit for a log and a header, and else a new one.
std::string choose_request_id(const HttpRequest& request);

class AccessLog {
 public:
  explicit AccessLog(const std::string& file);  // "-" for stdout, and empty for none. Throws Error.

  // The query is left out, since it holds the names of users' files.
  void write(const HttpRequest& request, const HttpResponse& response, const std::string& id,
             double seconds);

 private:
  std::shared_ptr<std::FILE> file_;
};

}  // namespace fovea::cli
