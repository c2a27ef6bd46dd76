// Temporary folders and assertions for tests.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <system_error>

#include "base/fail.h"
#include "base/random.h"
#include "fovea/error.h"
#include "fovea/raster.h"
#include "testing/blob.h"

namespace fovea::test {

// Real gaze data and reference values. It may not be there.
inline std::filesystem::path shared() {
  return std::filesystem::path(FOVEA_SOURCE_DIR) / "../shared";
}

// An empty folder for one test.
class Scratch {
 public:
  Scratch() { std::filesystem::create_directories(path_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  static inline int count = 0;
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / message("fovea-test-", getpid(), '-', count++);
};

inline testing::AssertionResult fails_with(const std::string& words,
                                           const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    if (std::string(error.what()).contains(words)) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the error was: " << error.what();
  }
  return testing::AssertionFailure() << "there was no error";
}

// Infinite if the lengths differ or a value is NaN.
inline double largest_difference(std::span<const float> a, std::span<const float> b) {
  constexpr double kNoMatch = std::numeric_limits<double>::infinity();
  if (a.size() != b.size()) return kNoMatch;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    if (std::isnan(difference)) return kNoMatch;
    largest = std::max(largest, difference);
  }
  return largest;
}

}  // namespace fovea::test
