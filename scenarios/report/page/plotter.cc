#include "scenarios/report/page/plotter.h"

#include <algorithm>
#include <cmath>

#include "scenarios/workloads/figures.h"

namespace tabletop::page {
namespace {

constexpr size_t kMostIntervals = 4096;
// While there is load, an interval should have about this many operations, unless the intervals are few already.
constexpr int64_t kOperationsPerInterval = 25;
constexpr int64_t kEnoughIntervals = 200;
// In the order of Plotter::Gauge.
constexpr const char* kGaugeNames[] = {"unreached", "unserved", "copies0", "copies1", "copies2"};

}  // namespace

void Plotter::Interval::Absorb(const Interval& next) {
  ok += next.ok;
  missed += next.missed;
  longest = std::max(longest, next.longest);
  for (size_t step = 0; step < latencies.size(); ++step) latencies[step] += next.latencies[step];
  for (size_t gauge = 0; gauge < gauges.size(); ++gauge) gauges[gauge] = std::max(gauges[gauge], next.gauges[gauge]);
}

Duration Plotter::Interval::Percentile(int64_t percent) const {
  int64_t rank = (ok * percent + 99) / 100;
  size_t step = 0;
  while ((rank -= latencies[step]) > 0) ++step;
  return std::min(longest, Scale(1ns, std::exp2((static_cast<double>(step) + 0.5) / kStepsPerDoubling)));
}

void Plotter::Begin(const history::Operation& operation) { waiting_since_.try_emplace(operation.row, operation.start); }

void Plotter::Finish(const history::Operation& operation) {
  const bool ok = operation.outcome == history::Outcome::kOk;
  if (const auto waiting = waiting_since_.find(operation.row); ok && waiting != waiting_since_.end()) {
    CountWait(waiting->second, Time(operation.end));
    waiting_since_.erase(waiting);
  }
  if (operation.purpose != history::Purpose::kLoad) return;

  Interval& interval = intervals_[Reach(Time(operation.end))];
  ++(ok ? interval.ok : interval.missed);
  if (!ok) return;
  const Duration latency = operation.end - operation.start;
  const auto step = static_cast<size_t>(std::log2(static_cast<double>(latency.count() + 1)) * kStepsPerDoubling);
  ++interval.latencies[std::min(step, interval.latencies.size() - 1)];
  interval.longest = std::max(interval.longest, latency);
}

void Plotter::CountWait(Time from, Time until) {
  if (until - from <= workloads::kPatience) return;
  const size_t last = Reach(until);
  for (size_t at = Reach(from); at <= last; ++at) ++intervals_[at].gauges[static_cast<size_t>(Gauge::kUnreachedRows)];
}

void Plotter::Hold(Gauge gauge, Time from, Time until, int64_t value) {
  if (until <= from || value == 0) return;
  const size_t last = Reach(until - 1ns);
  for (size_t at = Reach(from); at <= last; ++at) {
    int64_t& peak = intervals_[at].gauges[static_cast<size_t>(gauge)];
    peak = std::max(peak, value);
  }
}

size_t Plotter::Reach(Time time) {
  while (time.time_since_epoch() / width_ >= static_cast<int64_t>(kMostIntervals)) Widen();
  const size_t place = time.time_since_epoch() / width_;
  if (place >= intervals_.size()) intervals_.resize(place + 1);
  return place;
}

void Plotter::Widen() {
  width_ *= 2;
  for (size_t at = 1; at < intervals_.size(); ++at) {
    if (at % 2 == 0) {
      intervals_[at / 2] = intervals_[at];
    } else {
      intervals_[at / 2].Absorb(intervals_[at]);
    }
  }
  intervals_.resize((intervals_.size() + 1) / 2);
}

Plots Plotter::Conclude(Time end) {
  for (const auto& [row, since] : waiting_since_) CountWait(since, end);
  Reach(end);
  int64_t operations = 0;
  Duration busy_until{};
  for (size_t at = 0; at < intervals_.size(); ++at) {
    const int64_t ended = intervals_[at].ok + intervals_[at].missed;
    operations += ended;
    if (ended > 0) busy_until = static_cast<int64_t>(at) * width_;
  }
  while (busy_until / width_ > std::max(operations / kOperationsPerInterval, kEnoughIntervals)) Widen();

  Plots plots{width_};
  for (const Interval& interval : intervals_) {
    plots.columns["ok"].push_back(interval.ok);
    plots.columns["missed"].push_back(interval.missed);
    plots.columns["p50"].push_back(interval.Percentile(50) / 1us);
    plots.columns["p99"].push_back(interval.Percentile(99) / 1us);
    plots.columns["longest"].push_back(interval.longest / 1us);
    for (size_t gauge = 0; gauge < interval.gauges.size(); ++gauge) {
      plots.columns[kGaugeNames[gauge]].push_back(interval.gauges[gauge]);
    }
  }
  return plots;
}

}  // namespace tabletop::page
