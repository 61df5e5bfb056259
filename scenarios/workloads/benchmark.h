// Workloads that measure how much a cluster can do, as the papers' benchmarks did.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/env.h"
#include "scenarios/workloads/workload.h"

namespace tabletop::workloads {

// One client of a benchmark has run its lap.
struct LapFinished {
  static constexpr std::string_view kName = "workload.lap-finished";
  double values_per_second = 0;
  TT_FIELDS(values_per_second);
};

// One client's timed stretch. The first third only fills the queues, and does not count.
class Lap {
 public:
  Lap(Env& env, Duration length) : env_(env), end_(env.Now() + length), counts_from_(env.Now() + length / 3) {}

  bool over() const { return env_.Now() >= end_; }
  // A call that began at `began` has just read or written `values`. It counts by the share of its time that lies in the
  // lap, so a lap need be only a few calls long.
  void Credit(Time began, size_t values = 1);
  double values_per_second() const { return values_ / Seconds(end_ - counts_from_); }

 private:
  Env& env_;
  Time end_;
  Time counts_from_;
  double values_ = 0;
};

// Each client warms up, and then runs one lap with several calls in flight. Those calls are not in the history, which
// allows a client only one. Instead a value follows from its place, so that every byte that is read can be checked.
class Benchmark : public Workload {
 public:
  Benchmark();

  std::vector<Setting> List() override;
  Task<> Step(Actor& actor) const final;

 protected:
  // The table's notes.
  struct Progress {
    std::set<int64_t> runners;          // The clients that have begun.
    std::vector<int64_t> acknowledged;  // For each row, how many values have been written to it.
    int64_t rows_taken = 0;             // By the preload, or by writers that want one to themselves.
  };

  int64_t& AcknowledgedOf(Actor& actor, int64_t row) const;

  // Fills the client's caches, some time before its lap.
  virtual Task<absl::Status> WarmUp(Actor& /*actor*/) const { co_return absl::OkStatus(); }
  // Makes one call after another, until the lap is over or one fails. It is then called again.
  virtual Task<absl::Status> Stream(Actor& actor, Lap& lap) const = 0;

  // The value numbered `number`, which does not compress.
  std::string ValueNumbered(uint64_t number) const;
  // An error unless `bytes`, which were read from `place`, are that value.
  absl::Status ExpectValue(uint64_t number, std::string_view bytes, std::string_view place) const;

  int64_t in_flight_ = 1;

 private:
  Task<> KeepStreaming(Actor& actor, Lap& lap) const;

  Duration start_ = 1s;
  Duration length_ = 1s;
};

// The kinds that derive from it. They are apart from Kinds(), so no random scenario draws one.
std::span<const Kind> BenchmarkKinds();

enum class RowOrder { kSequential, kRandom };
std::unique_ptr<Workload> NewReadBenchmark(RowOrder order);
std::unique_ptr<Workload> NewWriteBenchmark(RowOrder order);
std::unique_ptr<Workload> NewScanBenchmark();
std::unique_ptr<Workload> NewFileReadBenchmark();
std::unique_ptr<Workload> NewFileWriteBenchmark();

}  // namespace tabletop::workloads
