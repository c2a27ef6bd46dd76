// A progress bar.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

namespace indicators {
class ProgressBar;
}

namespace fovea::cli {

// A bar on stderr, if that is a terminal. It leaves nothing behind.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::size_t done, std::size_t total, const std::string& note = {});
  // Frees the line for other output. The next show() draws the bar again.
  void hide();

 private:
  using Clock = std::chrono::steady_clock;
  std::unique_ptr<indicators::ProgressBar> bar_;
  bool visible_ = false;
  Clock::time_point drawn_;
  // Where the first show() found things, which for a resumed run is not the beginning.
  Clock::time_point started_;
  std::size_t done_at_start_ = 0;
  std::size_t shown_ = 0;
};

}  // namespace fovea::cli
