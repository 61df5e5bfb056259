// The numbers that a run reports, and that [expect] can bound.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tabletop::spec {

struct Figure {
  enum class Unit { kCount, kBytes, kSeconds, kShare };

  std::string_view name;
  Unit unit;
};

// Those that describe the service, then the counters.
std::span<const Figure> Figures();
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

// Exactly, as a scenario would write it.
std::string FormatFigure(Figure::Unit unit, double value);

}  // namespace tabletop::spec
