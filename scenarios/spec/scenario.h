// An experiment, as a value. docs/scenarios.md describes each key; scenario_file.h reads and writes them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "faults/fault.h"
#include "nodes/roles/settings.h"
#include "scenarios/spec/cluster.h"
#include "scenarios/spec/figure.h"
#include "scenarios/steps/known.h"
#include "scenarios/steps/step.h"
#include "scenarios/workloads/workload.h"

namespace tabletop::spec {

inline constexpr size_t kMaxWorkloads = 64;
inline constexpr int64_t kMaxClients = 20'000;      // Over all workloads.
inline constexpr int64_t kMaxRows = 10'000'000;     // Likewise.
inline constexpr size_t kMaxFaults = 10'000;        // [[fault]] tables.
inline constexpr int64_t kMaxArrivals = 1'000'000;  // Expected of those that repeat, over all of them.
inline constexpr ByteCount kMaxPreload = 2 * kGiB;  // Over all workloads. Simulated disks keep it in memory.
inline constexpr Duration kMaxDuration = 10 * 365 * 24h;

// One [[workload]] table: a workload of any kind, which copies like a value.
class Workload {
 public:
  explicit Workload(std::unique_ptr<workloads::Workload> workload) : workload_(std::move(workload)) {}
  Workload(const Workload& other) : workload_(other.workload_->Clone()) {}
  Workload(Workload&&) = default;
  Workload& operator=(Workload other) {
    workload_ = std::move(other.workload_);
    return *this;
  }

  workloads::Workload* operator->() { return workload_.get(); }
  const workloads::Workload* operator->() const { return workload_.get(); }
  const workloads::Workload* get() const { return workload_.get(); }

 private:
  std::unique_ptr<workloads::Workload> workload_;
};

// The [expect] table.
struct Expectations {
  std::vector<Bound> bounds;
  Duration writes_from{};  // When the figures `write_p99` and `write_slowdown` start to count.
  // Rare paths that the scenario exists to reach. It is stale when a few seeds in a row miss one.
  std::vector<std::string> probes;
};

// The parts that each seed makes up for itself, from `random = ["cluster", ...]`.
struct RandomParts {
  bool cluster = false;
  bool settings = false;
  bool workloads = false;
  bool faults = false;
  bool nudges = false;

  std::vector<Setting> List();
  bool any() const { return cluster || settings || workloads || faults || nudges; }
};

struct Scenario {
  std::string description;
  Duration duration = 1min;
  uint64_t seed = 1;
  std::string bug;  // A name, or a mystery (mystery.h).
  // It is a saved session, which the shell takes up at its end. So it may have faults that lie beyond that.
  bool session = false;

  Cluster cluster;
  roles::Settings settings;
  std::map<std::string, double> nudges;  // The share of visits at which each fires.
  std::vector<Workload> workloads;
  std::vector<faults::Fault> faults;
  std::vector<steps::Step> steps;
  Expectations expect;

  // A scenario runs only once these have been filled in, and cleared.
  RandomParts random;
  // Only while some part is random: the keys that were spelt out, such as "duration", "cluster.pdus" and
  // "settings.session_lease". They keep their values when the rest is made up.
  std::set<std::string, std::less<>> pinned;
};

// Why a scenario cannot run.
struct Problem {
  std::string key;  // "fault.0.target", or a whole table such as "cluster".
  std::string message;
};

// Checks all that one key's own limits cannot: the parts against each other, and the scenario against this program.
std::optional<Problem> FindProblem(const Scenario& scenario);

// What its first step may name.
steps::Known KnownAtStart(const Scenario& scenario);

}  // namespace tabletop::spec
