#include "scenarios/search/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tabletop::search {
namespace {

constexpr double kZ = 1.959964;  // The normal distribution's 97.5th percentile.

// The same percentile of Student's t. Past the table, the Cornish-Fisher series is right to three decimals.
double StudentT(int64_t freedom) {
  constexpr std::array kTable = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
  if (freedom <= std::ssize(kTable)) return kTable[freedom - 1];
  const double inverse = 1.0 / freedom;
  return kZ + inverse * (2.3723 + inverse * (2.8225 + inverse * 2.5558));
}

}  // namespace

void Sample::Add(double value) {
  const double deviation = value - mean_;  // Welford's method, which loses no digits to cancellation.
  mean_ += deviation / ++size_;
  squared_deviations_ += deviation * (value - mean_);
}

Estimate Sample::Mean() const {
  const double margin = size_ < 2 ? std::numeric_limits<double>::infinity()
                                  : StudentT(size_ - 1) * std::sqrt(squared_deviations_ / (size_ - 1) / size_);
  return {mean_, mean_ - margin, mean_ + margin};
}

Estimate Chance(int64_t hits, int64_t trials) {
  if (trials == 0) return {0, 0, 1};
  const double share = static_cast<double>(hits) / trials;
  const double widened = trials + kZ * kZ;
  const double centre = (hits + kZ * kZ / 2) / widened;
  const double margin = kZ * std::sqrt(hits * (1 - share) + kZ * kZ / 4) / widened;
  return {share, std::clamp(centre - margin, 0.0, share), std::clamp(centre + margin, share, 1.0)};
}

Estimate ChanceDifference(int64_t first_alone, int64_t second_alone, int64_t pairs) {
  if (pairs == 0) return {0, -1, 1};
  const double excess = second_alone - first_alone;
  const double widened = pairs + 2;  // Half a pair more for each of the four outcomes.
  const double margin = kZ * std::sqrt(first_alone + second_alone + 1 - excess * excess / widened) / widened;
  return {excess / pairs, std::max(excess / widened - margin, -1.0), std::min(excess / widened + margin, 1.0)};
}

}  // namespace tabletop::search
