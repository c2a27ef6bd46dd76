#include "dataset/description.h"

#include "base/fail.h"
#include "fovea/dataset.h"
#include "io/files.h"
#include "io/json.h"
#include "tables/text_file.h"

namespace fovea {
namespace {

constexpr const char* kVersionKey = "format_version";
constexpr int kVersion = 1;  // Also of a set that gives none.

}  // namespace

Description read_description(const std::filesystem::path& file) {
  try {
    const auto json = TextFile::read(file, limits::kSettings).json();
    if (const double version = json.value(kVersionKey, double{kVersion}); version > kVersion) {
      fail(ErrorCode::unsupported_format, file, ": is of format version ", version,
           ", from a later fovea. Upgrade to read it.");
    }
    Description description{json.value("name", ""), {}};
    if (!json.contains("sigma_px") || json["sigma_px"].is_null()) return description;
    const double sigma = json["sigma_px"];
    if (sigma <= 0 || sigma > Dataset::kWidestSigma) {
      fail(ErrorCode::corrupt, file, ": sigma_px is ", sigma, ". Give a width in pixels, above 0.");
    }
    description.sigma_px = sigma;
    return description;
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::corrupt, file, ": ", describe_json_error(error),
         R"(. It should be like {"name": "study", "sigma_px": 24}.)");
  }
}

void write_description(const std::filesystem::path& file, const Description& description) {
  nlohmann::json json = {{kVersionKey, kVersion}, {"name", description.name}};
  if (description.sigma_px) json["sigma_px"] = *description.sigma_px;
  write_file(file, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace fovea
