#include "scenarios/cli/progress_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace tabletop::cli {
namespace {

constexpr auto kRedrawPeriod = std::chrono::milliseconds(200);
constexpr auto kLogPeriod = std::chrono::minutes(1);
constexpr int kBarWidth = 20;
constexpr int kTextWidth = 51;  // A line that wraps cannot be redrawn, so the whole fits in 80 columns.
constexpr std::string_view kEraseLine = "\r\033[K";

std::chrono::steady_clock::time_point NextDraw(const Console& console) {
  return std::chrono::steady_clock::now() + (console.interactive ? kRedrawPeriod : kLogPeriod);
}

}  // namespace

ProgressLine::ProgressLine(const Console& console) : console_(console), next_draw_(NextDraw(console)) {}

void ProgressLine::Show(double share, std::string_view text) {
  if (std::chrono::steady_clock::now() < next_draw_) return;
  next_draw_ = NextDraw(console_);
  const int percent = static_cast<int>(100 * std::clamp(share, 0.0, 1.0));
  if (!console_.interactive) return void(console_.err << fmt::format("{:>3}% {}\n", percent, text) << std::flush);
  drawn_ = true;
  const std::string bar(percent * kBarWidth / 100, '#');
  console_.err << fmt::format("{}[{:<{}}] {:>3}% {:.{}}", kEraseLine, bar, kBarWidth, percent, text, kTextWidth)
               << std::flush;
}

void ProgressLine::Clear() {
  if (drawn_) console_.err << kEraseLine << std::flush;
  drawn_ = false;
}

}  // namespace tabletop::cli
