// Who may call the server: by Host, by Origin and by a bearer token.
#pragma once

#include <string>
#include <vector>

#include "server/http.h"

namespace fovea::cli {

struct AccessOptions {
  std::vector<std::string> hosts;    // Beside the loopback names.
  std::vector<std::string> origins;  // Beside the server's own. They get CORS headers.
  std::string token;                 // Empty for none.
  bool waives_token = false;
};

class Access {
 public:
  explicit Access(AccessOptions options);  // Throws Error.

  // Throws Error if other machines could call without a token, unless that is waived.
  void listen(bool is_on_loopback);

  [[nodiscard]] std::string why_forbidden(const HttpRequest& request) const;  // Empty if it is not.
  [[nodiscard]] bool is_authorised(const HttpRequest& request) const;
  void add_cors_headers(const HttpRequest& request, HttpResponse& response) const;

 private:
  [[nodiscard]] bool is_listed_origin(const HttpRequest& request) const;

  AccessOptions options_;
  bool is_on_loopback_ = true;
};

// From `file` if there is one, and else from FOVEA_TOKEN. Throws Error.
std::string read_token(const std::string& file);

}  // namespace fovea::cli
