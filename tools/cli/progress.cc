#include "tools/cli/progress.h"

#include <cstdio>

#include "absl/strings/str_format.h"
#include "tools/format/sizes.h"

namespace opshift::cli {

ProgressLine::~ProgressLine() {
  if (is_drawn_) std::fputs("\r\x1b[K", stderr);
}

void ProgressLine::Update(int64_t done, int64_t total) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  const bool is_due = now >= next_drawing_ || (!is_drawn_ && total >= kLongCopyBytes);
  if (!is_due || total <= 0) return;
  next_drawing_ = now + kInterval;
  is_drawn_ = true;
  absl::FPrintF(stderr, "\rwriting %s of %s (%.0f%%)\x1b[K", format::FormatSize(done), format::FormatSize(total),
                100.0 * done / total);
}

}  // namespace opshift::cli
