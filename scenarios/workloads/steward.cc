#include "scenarios/workloads/steward.h"

#include <algorithm>

#include "scenarios/history/events.h"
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

Steward::Steward(Venue& venue, const roles::ClusterConfig& config, Journal& journal, int64_t first_id)
    : env_(venue.env()), venue_(venue), config_(config), journal_(journal), first_id_(first_id) {}

Task<> Steward::AwaitServices() {
  Connection connection(venue_.endpoint(), config_, {}, history::kAuditor);
  const std::string nothing = "/" + connection.principal();
  while (!config_.lock_cell.empty() && IsOutage((co_await connection.cell().Read(nothing)).status())) {
    co_await env_.Sleep(kProbePeriod);
  }
  while (!config_.file_masters.empty() && IsOutage((co_await connection.files().List(nothing)).status())) {
    co_await env_.Sleep(kProbePeriod);
  }
}

Task<> Steward::Prepare(Table& table) {
  Actor& founder = Hire(table, Purpose::kPreload, kSetUpDeadline);
  while (!(co_await table.workload().SetUp(founder)).ok()) co_await env_.Sleep(kProbePeriod);
  Dismiss(founder);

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
    co_await table.workload().Read(actor, row);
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

  Actor& reviewer = Hire(table, Purpose::kReadBack, std::max(deadline - env_.Now(), kLastChance));
  co_await table.workload().Review(reviewer);
  Dismiss(reviewer);
}

Task<> Steward::ReadRowBack(Table& table, int64_t row, Time deadline) {
  Actor& actor = Hire(table, Purpose::kReadBack, std::max(deadline - env_.Now(), kLastChance));
  co_await table.workload().Read(actor, row);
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
    idle.push_back(&actors_.emplace_back(id, table, purpose, Random(Mix(venue_.seed(), id), "steward"), journal_));
  }
  Actor& actor = *idle.back();
  idle.pop_back();
  const auto connection = connections_.try_emplace(table.name(), venue_.endpoint(), config_, Location(), table.name());
  actor.Connect(connection.first->second, deadline);
  return actor;
}

void Steward::Dismiss(Actor& actor) { idle_[{actor.table().name(), actor.purpose()}].push_back(&actor); }

}  // namespace tabletop::workloads
