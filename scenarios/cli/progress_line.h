#pragma once

#include <chrono>
#include <string_view>

#include "scenarios/cli/command.h"

namespace tabletop::cli {

// A bar that redraws itself on a terminal, and leaves no trace. Anywhere else it writes a line a minute.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console);
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() { Clear(); }

  // Call it as often as is handy: it draws a few times a second. `share` is from 0 to 1.
  void Show(double share, std::string_view text);
  // Makes way for other output, until the next Show.
  void Clear();

 private:
  const Console& console_;
  std::chrono::steady_clock::time_point next_draw_;
  bool drawn_ = false;
};

}  // namespace tabletop::cli
