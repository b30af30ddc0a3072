// One line on the terminal that follows a long copy.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>

namespace opshift::cli {

// Draws on stderr, and erases itself when destroyed. Any thread may update it.
class ProgressLine {
 public:
  ~ProgressLine();

  void Update(int64_t done, int64_t total);

 private:
  using Clock = std::chrono::steady_clock;
  // Also the delay before the first drawing of a smaller copy, which on a fast disk then shows nothing.
  static constexpr std::chrono::milliseconds kInterval{150};
  static constexpr int64_t kLongCopyBytes = 64 << 20;

  std::mutex mutex_;
  Clock::time_point next_drawing_ = Clock::now() + kInterval;
  bool is_drawn_ = false;
};

}  // namespace opshift::cli
