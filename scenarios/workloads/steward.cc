#include "scenarios/workloads/steward.h"

#include <algorithm>

#include "nodes/client/admin.h"
#include "nodes/roles/config.h"
#include "scenarios/workloads/figures.h"

namespace tabletop::workloads {
namespace {

using history::Purpose;

constexpr Duration kProbePeriod = 100ms;
constexpr Duration kSetUpDeadline = 30s;
constexpr Duration kLastChance = 3s;
// How many rows are preloaded or read back at once. Rows that are lost each use up their last chance, so many must.
constexpr size_t kWindow = 32;
constexpr size_t kLastChanceWindow = 16'384;

bool Succeeded(const Actor& actor) { return actor.last().outcome == history::Outcome::kOk; }

}  // namespace

Steward::Steward(sim::Simulator& simulator, const roles::ClusterConfig& config, Journal& journal, int64_t first_id)
    : env_(simulator.director().env()),
      seed_(simulator.seed()),
      journal_(journal),
      first_id_(first_id),
      endpoint_(env_, config.id),
      client_(endpoint_, config.ForClient()) {}

Task<> Steward::Prepare(Table& table) {
  const Schema schema = table.workload().MakeSchema().value();
  const client::TableSpec spec{schema.families, schema.groups, table.Splits()};
  for (client::Admin admin(client_);; co_await env_.Sleep(kProbePeriod)) {
    const absl::Status created = co_await admin.CreateTable(table.name(), spec, env_.Now() + kSetUpDeadline);
    if (created.ok() || absl::IsAlreadyExists(created)) break;
  }
  for (client::Scanner scanner(client_, {.table = table.name()}); !scanner.done();) {
    if (!(co_await scanner.Next(env_.Now() + kSetUpDeadline)).ok()) co_await env_.Sleep(kProbePeriod);
  }

  Scope writes(env_);
  for (int64_t row = 0; row < table.options().rows; ++row) {
    if (!table.workload().IsPreloaded(row)) continue;
    writes.Spawn(Preload(table, row));
    co_await writes.Join(kWindow);
  }
  co_await writes.Join();
}

Task<> Steward::Preload(Table& table, int64_t row) {
  Actor& actor = Hire(table, Purpose::kPreload, kSetUpDeadline);
  for (;; co_await env_.Sleep(kProbePeriod)) {
    co_await table.workload().Preload(actor, row);
    if (Succeeded(actor)) break;
  }
  Dismiss(actor);
}

void Steward::Probe(Table& table, int64_t row) {
  if (probed_.emplace(table.name(), row).second) probes_.Spawn(KeepProbing(table, row));
}

// A row has one probe in flight at most, which the client library keeps retrying.
Task<> Steward::KeepProbing(Table& table, int64_t row) {
  Actor& actor = Hire(table, Purpose::kProbe, std::max(table.options().deadline, kPatience));
  Time due = env_.Now();
  do {
    co_await env_.SleepUntil(due);
    due = env_.Now() + kProbePeriod;
    co_await actor.Read(row);
  } while (!Succeeded(actor));
  probed_.erase({table.name(), row});
  Dismiss(actor);
}

Task<> Steward::ReadBack(Table& table, Time deadline) {
  Scope reads(env_);
  size_t window = kWindow;
  for (int64_t row = 0; row < table.options().rows; ++row) {
    const Time began = env_.Now();
    reads.Spawn(ReadRowBack(table, row, deadline));
    co_await reads.Join(window);
    if (env_.Now() >= deadline && env_.Now() - began > kPatience) window = kLastChanceWindow;
  }
  co_await reads.Join();
}

Task<> Steward::ReadRowBack(Table& table, int64_t row, Time deadline) {
  Actor& actor = Hire(table, Purpose::kReadBack, std::max(deadline - env_.Now(), kLastChance));
  co_await actor.Read(row);
  Dismiss(actor);
}

void Steward::Abandon() {
  probes_.Cancel();
  probed_.clear();
  for (Actor& actor : actors_) actor.Abandon();
}

Actor& Steward::Hire(Table& table, Purpose purpose, Duration deadline) {
  std::vector<Actor*>& idle = idle_[{table.name(), purpose}];
  if (idle.empty()) {
    const int64_t id = first_id_ + std::ssize(actors_);
    idle.push_back(&actors_.emplace_back(id, table, purpose, Random(Mix(seed_, id), "steward"), journal_));
  }
  Actor& actor = *idle.back();
  idle.pop_back();
  actor.Connect(client_, deadline);
  return actor;
}

void Steward::Dismiss(Actor& actor) { idle_[{actor.table().name(), actor.last().purpose}].push_back(&actor); }

}  // namespace tabletop::workloads
