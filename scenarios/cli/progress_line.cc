#include "scenarios/cli/progress_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace tabletop::cli {
namespace {

constexpr auto kRedrawPeriod = std::chrono::milliseconds(200);
constexpr int kBarWidth = 20;
constexpr int kTextWidth = 51;  // A line that wraps cannot be redrawn, so the whole fits in 80 columns.
constexpr std::string_view kEraseLine = "\r\033[K";

}  // namespace

ProgressLine::ProgressLine(const Console& console)
    : console_(console), next_draw_(std::chrono::steady_clock::now() + kRedrawPeriod) {}

void ProgressLine::Show(double share, std::string_view text) {
  if (!console_.interactive || std::chrono::steady_clock::now() < next_draw_) return;
  next_draw_ = std::chrono::steady_clock::now() + kRedrawPeriod;
  drawn_ = true;
  const int percent = static_cast<int>(100 * std::clamp(share, 0.0, 1.0));
  const std::string bar(percent * kBarWidth / 100, '#');
  console_.err << fmt::format("{}[{:<{}}] {:>3}% {:.{}}", kEraseLine, bar, kBarWidth, percent, text, kTextWidth)
               << std::flush;
}

void ProgressLine::Clear() {
  if (drawn_) console_.err << kEraseLine << std::flush;
  drawn_ = false;
}

}  // namespace tabletop::cli
