#include "common/progress.h"

#include <unistd.h>

#include <cstdint>
#include <format>
#include <indicators/progress_bar.hpp>
#include <iostream>

namespace fovea::cli {

namespace option = indicators::option;

Progress::Progress() {
  if (isatty(STDERR_FILENO) == 0) return;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{24}, option::Stream{std::cerr});
}

Progress::~Progress() { hide(); }

void Progress::show(std::size_t done, std::size_t total, const std::string& note) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (started_ == Clock::time_point() || done < shown_) {  // The first of a count.
    started_ = now;
    done_at_start_ = done;
  }
  shown_ = done;
  if (!bar_ || done == total || (visible_ && now - drawn_ < 100ms)) return;

  std::string text = std::format("{}/{}", done, total);
  if (done > done_at_start_) {
    const auto each = (now - started_) / static_cast<std::int64_t>(done - done_at_start_);
    const auto left = each * static_cast<std::int64_t>(total - done);
    text += std::format("  {:%T} left", std::chrono::ceil<std::chrono::seconds>(left));
  }
  bar_->set_option(option::MaxProgress{total});
  bar_->set_option(option::PostfixText{text + "  " + note});
  bar_->set_progress(done);
  visible_ = true;
  drawn_ = now;
}

void Progress::hide() {
  if (visible_) std::cerr << "\r\033[K";
  visible_ = false;
}

}  // namespace fovea::cli
