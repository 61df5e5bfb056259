#include "engine/script/exact_sum.h"

#include <cmath>
#include <utility>

namespace tabletop::script {
namespace {

// The rounded sum, and exactly what the rounding lost.
std::pair<double, double> TwoSum(double a, double b) {
  if (std::abs(a) < std::abs(b)) std::swap(a, b);
  const double sum = a + b;
  return {sum, b - (sum - a)};
}

// Shewchuk's growing of an expansion.
void Grow(std::vector<double>& parts, double term) {
  size_t kept = 0;
  for (const double part : parts) {
    const auto [sum, lost] = TwoSum(term, part);
    if (lost != 0) parts[kept++] = lost;
    term = sum;
  }
  parts.resize(kept);
  if (term != 0) parts.push_back(term);
}

double Nearest(const std::vector<double>& parts) {
  double sum = 0;
  double lost = 0;
  size_t left = parts.size();
  while (left > 0 && lost == 0) std::tie(sum, lost) = TwoSum(sum, parts[--left]);
  // If that rounding was a tie, the parts below it decide.
  const bool beyond = left > 0 && (lost < 0) == (parts[left - 1] < 0);
  return beyond && (sum + 2 * lost) - sum == 2 * lost ? sum + 2 * lost : sum;
}

}  // namespace

void ExactSum::Add(Number term) {
  if (const double* real = std::get_if<double>(&term)) {
    has_floats = true;
    return Grow(parts, *real);
  }
  // A float cannot hold every integer, but it can hold either of these.
  const int64_t whole = std::get<int64_t>(term);
  const int64_t low = whole % (int64_t{1} << 32);
  Grow(parts, static_cast<double>(low));
  if (whole != low) Grow(parts, static_cast<double>(whole - low));
}

void ExactSum::Add(const ExactSum& other) {
  has_floats |= other.has_floats;
  for (const double part : other.parts) Grow(parts, part);
}

Number ExactSum::Total() const {
  const double nearest = Nearest(parts);
  if (has_floats || !(std::abs(nearest) <= 0x1p63)) return nearest;
  __int128_t whole = 0;
  for (const double part : parts) whole += static_cast<__int128_t>(part);
  if (whole < INT64_MIN || whole > INT64_MAX) return nearest;
  return static_cast<int64_t>(whole);
}

}  // namespace tabletop::script
