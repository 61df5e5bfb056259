// How well clients were served.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/history/operation.h"
#include "scenarios/workloads/histogram.h"

namespace tabletop::workloads {

// An operation that takes longer than this has met an outage.
inline constexpr Duration kPatience = 1s;

// From the start of an operation to the next successful finish of any operation on its row.
struct Outage {
  std::string row;
  Duration start{};
  Duration end{};

  Duration length() const { return end - start; }
};

// A time during which some row's outage, longer than kPatience, was going on.
struct Disruption {
  Duration start{};
  Duration end{};
  int64_t outages = 0;
  Duration longest{};
};

struct Figures {
  // Every operation of the history: the workloads' own, and the preload, probes and read-back.
  int64_t ok = 0;
  int64_t failed = 0;
  int64_t unknown = 0;

  // Of the workloads' own successful operations. The percentiles are within 1%.
  Duration p50{};
  Duration p99{};
  Duration max_latency{};

  // The share of clients' time that was not spent on operations that failed or outlasted kPatience.
  double availability = 1;
  Outage longest_outage;
  std::vector<Disruption> disruptions;  // By start; only the longest 64.
};

// Counts the time that clients spend on their own operations that fail, or outlast kPatience.
class LostTime {
 public:
  // Give it each operation as it finishes. Gives what that adds, if it is one of those.
  std::optional<Duration> Charge(const history::Operation& operation);

 private:
  absl::flat_hash_map<int64_t, Duration> charged_until_;  // By client, as the rows of a scan overlap.
};

// Gathers Figures from a stream of operations, in memory that does not grow with their number.
class Meter : public history::Sink {
 public:
  void Begin(const history::Operation& operation) override;
  void Finish(const history::Operation& operation) override;

  // Outages that have not ended count until `now`. `client_seconds` is how long the clients ran, summed over them.
  Figures Read(Duration now, double client_seconds) const;

 private:
  Figures figures_;
  Histogram latencies_;
  double seconds_lost_ = 0;
  LostTime lost_;
  absl::flat_hash_map<std::string, Duration> waiting_since_;  // By row.
};

}  // namespace tabletop::workloads
