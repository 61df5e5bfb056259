#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/history/operation.h"
#include "scenarios/report/page/data.h"

namespace tabletop::page {

// Gathers the plots in intervals of equal width, which doubles whenever there are too many.
class Plotter : public history::Sink {
 public:
  // Quantities that are plotted by their peak in each interval.
  enum class Gauge { kUnreachedRows, kUnservedRows, kChunksWithNone, kChunksWithOne, kChunksWithTwo };

  void Begin(const history::Operation& operation) override;
  void Finish(const history::Operation& operation) override;
  // The gauge stood at `value` from `from` until `until`.
  void Hold(Gauge gauge, Time from, Time until, int64_t value);

  Plots Conclude(Time end);

 private:
  static constexpr size_t kStepsPerDoubling = 8;

  struct Interval {
    int64_t ok = 0;
    int64_t missed = 0;
    Duration longest{};
    std::array<uint32_t, 48 * kStepsPerDoubling> latencies{};
    std::array<int64_t, 5> gauges{};

    void Absorb(const Interval& next);
    Duration Percentile(int64_t percent) const;
  };

  // Makes the intervals reach that far, and gives the place of the one that it is in.
  size_t Reach(Time time);
  void Widen();
  void CountWait(Time from, Time until);

  Duration width_ = 15'625us;  // So that it doubles to a second.
  std::vector<Interval> intervals_;
  absl::flat_hash_map<std::string, Time> waiting_since_;  // By row.
};

}  // namespace tabletop::page
