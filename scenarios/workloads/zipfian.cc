// Rejection-inversion (Hörmann and Derflinger, 1996): draw from the area under the smooth curve x^-0.99, and keep a
// draw if it falls in the part of its rank's strip that equals the rank's weight. It needs no table.
#include "scenarios/workloads/zipfian.h"

#include <algorithm>
#include <cmath>

namespace tabletop::workloads {
namespace {

constexpr double kSkew = 0.99;

double Power(double base, double exponent) { return StableExp(exponent * StableLog(base)); }
double AreaUpTo(double x) { return Power(x, 1 - kSkew) / (1 - kSkew); }
double WhereAreaIs(double area) { return Power(area * (1 - kSkew), 1 / (1 - kSkew)); }

}  // namespace

Zipfian::Zipfian(int64_t count)
    : count_(count), least_area_(AreaUpTo(1.5) - 1), most_area_(AreaUpTo(static_cast<double>(count) + 0.5)) {}

int64_t Zipfian::Draw(Random& random) const {
  for (;;) {
    const double area = least_area_ + random.Fraction() * (most_area_ - least_area_);
    const double place = std::clamp(std::round(WhereAreaIs(area)), 1.0, static_cast<double>(count_));
    if (area >= AreaUpTo(place + 0.5) - Power(place, -kSkew)) return static_cast<int64_t>(place) - 1;
  }
}

}  // namespace tabletop::workloads
