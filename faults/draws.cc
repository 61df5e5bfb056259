#include "faults/draws.h"

#include <algorithm>
#include <cmath>

namespace tabletop::faults {

double DrawMagnitude(Random& random, double least, double most) {
  double digits = least * StableExp(random.Fraction() * StableLog(most / least));
  double multiplier = 1;
  double divisor = 1;
  while (digits >= 100) digits /= 10, multiplier *= 10;
  while (digits < 10) digits *= 10, divisor *= 10;
  return std::floor(digits) * multiplier / divisor;
}

Duration DrawMagnitude(Random& random, Duration least, Duration most) {
  least = std::max<Duration>(least, 1us);
  const double microseconds = DrawMagnitude(random, 1e6 * Seconds(least), 1e6 * Seconds(std::max(least, most)));
  return std::max<Duration>(least / 1us * 1us, std::llround(microseconds) * 1us);
}

}  // namespace tabletop::faults
