// The numbers that a run reports, and that [expect] can bound.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::spec {

struct Figure {
  enum class Unit { kCount, kBytes, kSeconds, kShare, kRatio };

  std::string_view name;
  Unit unit = Unit::kCount;
};

// Those that describe the service, then the counters.
std::span<const Figure> Figures();
// Those of them that count what the servers did.
std::span<const Figure> Counters();
// Null if there is none.
const Figure* FindFigure(std::string_view name);

// `max_outage = "15s"` is {kMax, "outage", 15}.
struct Bound {
  enum class Side { kMin, kMax };

  Side side = Side::kMax;
  std::string figure;
  double value = 0;

  std::string key() const { return (side == Side::kMin ? "min_" : "max_") + figure; }
  bool Admits(double measured) const { return side == Side::kMin ? measured >= value : measured <= value; }
};

// "15s", "64KiB", "0.99" or "12", to and from a number of the unit.
absl::StatusOr<double> ParseFigure(Figure::Unit unit, std::string_view text);
std::string FormatFigure(Figure::Unit unit, double value);

}  // namespace tabletop::spec
