#include "sim/clock.h"

#include <algorithm>
#include <cmath>

namespace tabletop::sim {

Clock::Clock(Random random, double error) {
  reading_at_anchor_ = Time(random.Between(1h, 1000h));
  wall_origin_ += random.Between(-5ms, 5ms) - reading_at_anchor_.time_since_epoch();
  natural_error_ = error * (2 * random.Fraction() - 1);
  AddDrift(0, Time{});
}

Time Clock::WhenItReads(Time reading, Time now) const {
  if (reading <= Read(now)) return now;
  const auto scaled = static_cast<__int128_t>((reading - reading_at_anchor_).count()) << kRateBits;
  const __int128_t elapsed = std::min<__int128_t>((scaled + rate_ - 1) / rate_, (2 * kForever).count());
  return anchor_ + Duration(static_cast<int64_t>(elapsed));
}

void Clock::AddDrift(double drift, Time now) {
  constexpr double kSlowest = 0.01;  // Drifts add up, but no clock stops.
  reading_at_anchor_ = Read(now);
  anchor_ = now;
  drift_ppb_ += std::llround(drift * 1e9);
  const double rate = std::max(1 + (drift_ppb_ != 0 ? this->drift() : natural_error_), kSlowest);
  rate_ = std::llround(rate * kTrueRate);
}

}  // namespace tabletop::sim
