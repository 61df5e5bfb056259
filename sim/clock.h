#pragma once

#include <cstdint>

#include "engine/runtime/random.h"
#include "engine/runtime/units.h"

namespace tabletop::sim {

inline constexpr WallTime kUsualWallStart{1'735'689'600s};  // 2025-01-01

// One machine's two clocks, as functions of true time. All the arithmetic is exact, so the monotonic one never
// retreats.
class Clock {
 public:
  // A clock that tells true time.
  Clock() = default;
  // A clock with an origin of its own, a rate off by up to `error`, and a wall clock off by a few milliseconds.
  Clock(Random random, double error);

  Time Read(Time now) const {
    const __int128_t elapsed = (now - anchor_).count();
    return reading_at_anchor_ + Duration(static_cast<int64_t>((elapsed * rate_) >> kRateBits));
  }
  WallTime ReadWall(Time now) const { return wall_origin_ + Read(now).time_since_epoch(); }
  // The first true time, from `now` on, at which the clock reads at least `reading`.
  Time WhenItReads(Time reading, Time now) const;

  // The sum of the drifts in force: 0.005 is 0.5% fast. While there is any, it replaces the clock's natural error.
  double drift() const { return static_cast<double>(drift_ppb_) / 1e9; }
  // Adding the opposite undoes either of these exactly.
  void AddDrift(double drift, Time now);
  void StepWall(Duration by) { wall_origin_ += by; }

 private:
  static constexpr int kRateBits = 40;
  static constexpr int64_t kTrueRate = int64_t{1} << kRateBits;

  Time anchor_;  // When the rate last changed.
  Time reading_at_anchor_;
  int64_t rate_ = kTrueRate;
  double natural_error_ = 0;
  int64_t drift_ppb_ = 0;
  WallTime wall_origin_ = kUsualWallStart;
};

}  // namespace tabletop::sim
