#include <fmt/core.h>

#include <map>

#include "scenarios/history/events.h"
#include "scenarios/history/judge.h"

namespace tabletop::history {
namespace {

// No two clients believe at once that they hold a lock in modes that conflict. A later grant has a higher sequencer,
// and waits out the lock-delay of a holder that never let go.
//
// A client that finds that it holds a lock, and later that it still does, has held it in between: a session that has
// ended never comes back. So it is enough that clients say so now and then.
class LockExclusion : public Judge {
  // How much of a lock-delay must pass in true time, if the cell's clocks are within the fault budget.
  static constexpr double kLeastOfDelay = 0.99;

  struct Tenure {
    LockHeld claim;
    std::string holder;
    Duration since{};
    Duration last{};

    std::string Describe() const {
      return fmt::format("{} ({}, from {:.3f}s to {:.3f}s)", holder, claim.exclusive ? "exclusive" : "shared",
                         Seconds(since), Seconds(last));
    }
  };
  struct Lock {
    std::map<std::string, Tenure> open;  // By name.
    // The latest that was known to be held, for each mode. They stand for all that have left `open`.
    std::map<bool, Tenure> latest;
  };

  void OnEvent(Duration now, std::string_view who, const Event& event) override {
    if (const auto* held = event.As<LockHeld>()) {
      Lock& lock = locks_[held->lock];
      const auto [entry, first] = lock.open.try_emplace(held->tenure, *held, std::string(who), now);
      Tenure& tenure = entry->second;
      tenure.last = now;
      for (const auto& [exclusive, rival] : lock.latest) {
        if (Conflict(tenure, rival)) Compare(tenure, rival);
      }
      lock.latest[held->exclusive] = tenure;
      if (first) Succeed(lock, tenure);
    } else if (const auto* freed = event.As<LockLetGo>()) {
      locks_[freed->lock].open.erase(freed->tenure);
    }
  }

  static bool Conflict(const Tenure& one, const Tenure& other) {
    return one.claim.tenure != other.claim.tenure && (one.claim.exclusive || other.claim.exclusive);
  }

  void Compare(const Tenure& tenure, const Tenure& rival) {
    if (rival.last > tenure.since) {
      FailAt(tenure.last, fmt::format("two clients believe that they hold the lock {}:\n  {}\n  {}",
                                      Quote(tenure.claim.lock), tenure.Describe(), rival.Describe()));
    } else if (rival.claim.generation >= tenure.claim.generation) {
      FailAt(tenure.last,
             fmt::format("{} got sequencer {} for the lock {}, though {} had {} before it", tenure.holder,
                         tenure.claim.generation, Quote(tenure.claim.lock), rival.holder, rival.claim.generation));
    }
  }

  // The holders that never let go, and that `heir` shuts out, have lost their sessions, if all is well.
  void Succeed(Lock& lock, const Tenure& heir) {
    for (const auto& [name, rival] : lock.open) {
      if (!Conflict(heir, rival) || heir.since - rival.last >= Scale(rival.claim.delay, kLeastOfDelay)) continue;
      FailAt(heir.since,
             fmt::format("{} got the lock {} within the lock-delay of {} of {}, which never let go", heir.holder,
                         Quote(heir.claim.lock), FormatDuration(rival.claim.delay), rival.Describe()));
    }
    std::erase_if(lock.open, [&](const auto& entry) { return heir.since - entry.second.last > kForgotten; });
  }

  // A holder that has been silent for this long is taken for dead, so that memory stays bounded.
  static constexpr Duration kForgotten = 10min;

  std::map<std::string, Lock> locks_;
};

}  // namespace

std::unique_ptr<Judge> NewLockExclusion() { return std::make_unique<LockExclusion>(); }

}  // namespace tabletop::history
