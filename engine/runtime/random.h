#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/hash.h"
#include "engine/runtime/units.h"

namespace tabletop {

// A stream of random numbers that is the same on every CPU and standard library. Not for secrets.
// Draw once per expression: the order in which arguments are evaluated is not fixed.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(Scramble(seed)) {}
  // The stream that `name` has under `seed`, independent of every other name's.
  Random(uint64_t seed, std::string_view name) : state_(Checksum(name, seed)) {}

  uint64_t Next() { return Scramble(state_ += 0x9e3779b97f4a7c15); }

  // In [0, bound).
  uint64_t Below(uint64_t bound) {
    TT_CHECK(bound > 0);
    return static_cast<uint64_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }
  // In [low, high].
  int64_t Between(int64_t low, int64_t high) { return low + static_cast<int64_t>(Below(high - low + 1)); }
  Duration Between(Duration low, Duration high) { return Duration(Between(low.count(), high.count())); }
  // In [0, 1).
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  bool Chance(double probability) { return Fraction() < probability; }
  // The gap between arrivals that come at random, `mean` apart on average.
  Duration Exponential(Duration mean);

  decltype(auto) Pick(auto&& items) { return *std::next(std::begin(items), Below(std::size(items))); }

  void Shuffle(auto& items) {
    for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[Below(left)]);
  }

 private:
  uint64_t state_;
};

// The natural logarithm and its inverse, to about 12 digits. libm's differ in their last bit between CPUs.
double StableLog(double x);
double StableExp(double x);

}  // namespace tabletop
