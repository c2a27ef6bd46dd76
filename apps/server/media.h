// The media types of answers: negotiating one, and sending several files at once.
#pragma once

#include <map>
#include <span>
#include <string>

#include "fovea/file_format.h"

namespace fovea::cli {

struct Answer {
  std::string body;
  std::string type = "application/json";
  std::map<std::string, std::string> headers = {};
};

// Of `offers`, the one with the highest weight in an Accept header. Of equals, one that it names
// comes before a wildcard's, and then its order decides. The first offer is taken if none is
// accepted.
FileFormat negotiate(const std::string& accept, std::span<const FileFormat> offers);

// As multipart/form-data. Each has a Content-Disposition among its headers.
Answer to_multipart(std::span<const Answer> parts);

std::string random_hex();  // 32 digits.

}  // namespace fovea::cli
