#include "engine/runtime/random.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tabletop {

Duration Random::Exponential(Duration mean) {
  const double gaps = -StableLog(1 - Fraction());
  return Scale(mean, std::min(gaps, Seconds(kForever) / Seconds(mean)));
}

double StableLog(double x) {
  TT_CHECK(x > 0);
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  const double ratio = (mantissa - 1) / (mantissa + 1);  // ln m = 2 atanh(ratio)
  double sum = 0;
  for (int odd = 25; odd >= 1; odd -= 2) sum = sum * ratio * ratio + 1.0 / odd;
  return 2 * ratio * sum + exponent * std::numbers::ln2;
}

double StableExp(double x) {
  const double doublings = std::floor(x / std::numbers::ln2);
  const double rest = x - doublings * std::numbers::ln2;
  double sum = 1;
  for (int term = 15; term >= 1; --term) sum = 1 + sum * rest / term;
  return std::ldexp(sum, static_cast<int>(doublings));
}

}  // namespace tabletop
