#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "scenarios/history/events.h"
#include "scenarios/workloads/cell_workload.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// Each row is a lock, and guards its own contents. An exclusive holder reads them, waits, and writes them with only its
// sequencer for a condition. That goes into the history as a compare-and-set, since nobody can have come between.
class CellLocks : public CellWorkload {
 public:
  CellLocks() { options.rows = 8; }

 private:
  // How often a holder asks whether it still is one.
  static constexpr Duration kGlance = 250ms;

  using Contested = std::set<int64_t>;

  // One grant, while its client acts on it.
  struct Tenure {
    Actor& actor;
    int64_t row;
    lock::Handle& handle;
    lock::Sequencer sequencer;
    history::LockHeld claim;

    bool Affirm() const {
      if (handle.held()) actor.env().Emit(claim);
      return handle.held();
    }
  };

  std::vector<Setting> List() override {
    std::vector<Setting> keys = CellWorkload::List();
    std::erase_if(keys, [](const Setting& key) { return key.name == "deletes"; });
    keys.insert(keys.end(), {{"shared", Bounded{&shared_, 0, 1}},
                             {"tries", Bounded{&tries_, 0, 1}},
                             {"hold", Bounded{&hold_, 0s, 20s}},
                             {"lock_delay", Bounded{&lock_delay_, 0s, lock::kMaxLockDelay}}});
    return keys;
  }

  // Long holds let faults find a holder, and a lock-delay shows only if it is longer than a lease.
  void Randomize(Random& random, Duration duration, int64_t operations) override {
    CellWorkload::Randomize(random, duration, operations / 2);
    options.clients = std::max<int64_t>(options.clients, 3);
    options.rows = random.Pick(std::array{1, 2, 4, 8});
    shared_ = random.Pick(std::array{0.0, 0.3, 0.7});
    tries_ = random.Pick(std::array{0.0, 0.2, 0.8});
    hold_ = random.Pick(std::array<Duration, 4>{0s, 10ms, 200ms, 1s});
    lock_delay_ = random.Pick(std::array<Duration, 4>{0s, 0s, 2s, 8s});
  }

  Task<> Act(Actor& actor, Desk& desk) const override { actor.Complain(co_await Contend(actor, desk.own)); }

  Task<absl::Status> Contend(Actor& actor, Standing& standing) const {
    Random& random = actor.random();
    const int64_t row = actor.PickRow();
    const std::string path = PathOf(actor, row);
    actor.table().notes<Contested>().insert(row);
    const lock::OpenOptions opening{
        .create = lock::OpenOptions::Create::kIfAbsent, .parents = true, .lock_delay = lock_delay_};
    CO_ASSIGN_OR_RETURN(lock::Handle * handle, co_await actor.InTime(standing.Open(path, opening)));

    const bool exclusive = !random.Chance(shared_);
    const lock::LockMode mode = exclusive ? lock::LockMode::kExclusive : lock::LockMode::kShared;
    const bool tries = random.Chance(tries_);
    const auto granted = co_await actor.InTime(tries ? handle->TryAcquire(mode) : handle->Acquire(mode));
    if (tries && absl::IsAborted(granted.status())) co_return absl::OkStatus();
    CO_RETURN_IF_ERROR(granted.status());

    const Tenure tenure{
        actor, row, *handle, *granted, {path, actor.NewLabel(), exclusive, granted->generation, lock_delay_}};
    actor.Complain(co_await Use(tenure, standing));
    if (standing.session().ended()) co_return absl::OkStatus();
    actor.env().Emit(history::LockLetGo{path, tenure.claim.tenure});
    co_return co_await LetGo(tenure, standing);
  }

  Task<absl::Status> Use(const Tenure& tenure, Standing& standing) const {
    Actor& actor = tenure.actor;
    Env& env = actor.env();
    tenure.Affirm();
    const std::optional<Seen> seen = co_await Observe(actor, tenure.row, actor.InTime(tenure.handle.Read()));
    const Time end = env.Now() + actor.random().Between(hold_ / 2, hold_ * 3 / 2);
    for (; env.Now() < end && !standing.session().ended(); tenure.Affirm()) {
      co_await env.SleepUntil(std::min(end, env.Now() + kGlance));
    }
    if (!seen) co_return absl::OkStatus();

    if (tenure.claim.exclusive) {
      co_await Update(tenure, seen->value);
    } else if (const auto again = co_await Observe(actor, tenure.row, actor.InTime(tenure.handle.Read()));
               tenure.Affirm() && again && again->value != seen->value) {
      co_return absl::InternalError(fmt::format("{} changed while it held the lock in shared mode", tenure.claim.lock));
    }
    if (!actor.random().Chance(0.2)) co_return absl::OkStatus();
    CO_ASSIGN_OR_RETURN(const bool stands, co_await standing.client().Check(tenure.sequencer));
    if (stands || !tenure.Affirm()) co_return absl::OkStatus();
    co_return absl::InternalError(
        fmt::format("the cell disowns its sequencer of {}, which it holds", tenure.claim.lock));
  }

  Task<> Update(const Tenure& tenure, history::Value seen) const {
    Actor& actor = tenure.actor;
    history::Operation& swap = actor.Begin(history::Kind::kCompareAndSet, tenure.row);
    swap.expected = std::move(seen);
    swap.value = actor.NewLabel();
    swap.matched = true;
    const absl::Status status = co_await actor.InTime(
        StatusOf(tenure.handle.Write(Fill(*swap.value, options.value_size), {.sequencer = tenure.sequencer})));
    const bool holds = tenure.Affirm();
    actor.End(absl::IsAborted(status) && !holds ? absl::CancelledError("it had lost the lock") : status);
  }

  // In each of the three ways. Afterwards the sequencer is worth nothing.
  Task<absl::Status> LetGo(const Tenure& tenure, Standing& standing) const {
    const double way = tenure.actor.random().Fraction();
    if (way < 0.1) {
      absl::Status closed;
      if (way < 0.05) closed = co_await tenure.handle.Close();
      standing.Drop(tenure.claim.lock);
      co_return closed;
    }
    CO_RETURN_IF_ERROR(co_await tenure.handle.Release());
    if (way < 0.8) co_return absl::OkStatus();
    CO_ASSIGN_OR_RETURN(const bool stands, co_await standing.client().Check(tenure.sequencer));
    if (stands) co_return absl::InternalError(fmt::format("a sequencer of {} outlives its release", tenure.claim.lock));
    co_return Expect(Service::kLockCell, "a write under a former holder's sequencer",
                     co_await StatusOf(tenure.handle.Write("too late", {.sequencer = tenure.sequencer})),
                     absl::StatusCode::kAborted);
  }

  // Every client has let go, or has lost its session, so every lock comes free.
  Task<> Review(Actor& actor) const override {
    const Time deadline = actor.Deadline() + 2 * lock_delay_;
    Standing standing(actor.connection().cell());
    for (const int64_t row : actor.table().notes<Contested>()) {
      const absl::Status status = co_await WithDeadline(actor.env(), deadline, Sample(standing, PathOf(actor, row)));
      if (status.ok() || absl::IsNotFound(status)) continue;
      co_return actor.Complain(fmt::format("no client holds the lock {}, and yet it cannot be had: {}",
                                           PathOf(actor, row), MessageOf(status)));
    }
    co_await standing.Quit(/*politely=*/true);
  }

  static Task<absl::Status> Sample(Standing& standing, std::string path) {
    co_await standing.Renew();
    CO_ASSIGN_OR_RETURN(lock::Handle * handle, co_await standing.Open(path));
    co_return co_await StatusOf(handle->Acquire());
  }

  double shared_ = 0.3;  // The share of requests.
  double tries_ = 0.2;   // The share of requests that do not wait.
  Duration hold_ = 10ms;
  Duration lock_delay_{};
};

}  // namespace

std::unique_ptr<Workload> NewCellLocks() { return New<CellLocks>(); }

}  // namespace tabletop::workloads
