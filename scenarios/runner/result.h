// All that is known of a run once it is over. Times count from when the cluster first served.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/fields.h"
#include "scenarios/runner/account.h"

namespace tabletop::workloads {
struct Figures;
}

namespace tabletop::runner {

struct Verdict {
  std::string name;
  bool passed = false;
  std::string detail;  // May have several lines.
  TT_FIELDS(name, passed, detail);
};

// One arrival of a fault.
struct Strike {
  std::string kind;
  std::string target;
  Duration at{};
  Duration until{};
  std::string victims;            // "machines 8-15".
  std::vector<std::string> held;  // "the master", "9 tablets".
  TT_FIELDS(kind, target, at, until, victims, held);
};

// Things of one sort that the cluster did in close succession.
struct Reaction {
  Duration first{};
  Duration last{};
  std::string text;  // "9 tablets were recovered from logs".
  TT_FIELDS(first, last, text);
};

// A time during which some rows were out of reach.
struct Outage {
  Duration start{};
  Duration end{};
  Duration longest{};  // For any one row.
  TT_FIELDS(start, end, longest);
};

struct Result {
  uint64_t seed = 0;
  uint64_t digest = 0;
  bool real = false;  // It ran on real processes, so it has no digest, and knows only what clients saw.
  int64_t machines = 0;
  Duration boot{};       // From power-on until the cluster first served. Traces and histories count from power-on.
  Duration simulated{};  // The whole run, with its boot and its read-back.
  uint64_t events = 0;   // Steps of the simulator, and events that processes emitted.
  uint64_t messages = 0;

  int64_t ok = 0;
  int64_t failed = 0;
  int64_t unknown = 0;
  Duration p50{};
  Duration p99{};
  Duration max_latency{};
  double availability = 1;
  Duration longest_outage{};
  // docs/scenarios.md defines these, under [expect].
  Duration write_p99{};
  double write_slowdown = 0;
  Duration vacancy{};
  Duration takeover{};
  double imbalance = 0;
  std::map<std::string, double> gauges;  // The figures of checks::Gauges.

  bool beyond_budget = false;
  std::string budget_breach;  // What passed the fault budget, if anything did.

  std::vector<Strike> strikes;
  // The checks, then "expectations" if the scenario bounds any figure.
  std::vector<Verdict> checks;
  std::map<std::string, int64_t> counters;  // Every counter of spec::Figures.
  std::map<std::string, int64_t> probes;    // Those reached, and how often.

  // The story's material. It is bounded, however long the run.
  std::vector<Reaction> reactions;
  std::vector<Outage> outages;
  Account account;

  TT_FIELDS(seed, digest, real, machines, boot, simulated, events, messages, ok, failed, unknown, p50, p99, max_latency,
            availability, longest_outage, write_p99, write_slowdown, vacancy, takeover, imbalance, gauges,
            beyond_budget, budget_breach, strikes, checks, counters, probes, reactions, outages, account);

  // Needs `boot`.
  void TakeFigures(const workloads::Figures& figures);

  bool passed() const { return FirstFailure() == nullptr; }
  // Null if there is none.
  const Verdict* FirstFailure() const;
  int64_t operations() const { return ok + failed + unknown; }
  // 3 for an availability of 99.9%. Nothing if clients lost no time.
  std::optional<double> Nines() const;
  // The value of one of spec::Figures, in its unit.
  double Measure(std::string_view figure) const;
};

}  // namespace tabletop::runner
