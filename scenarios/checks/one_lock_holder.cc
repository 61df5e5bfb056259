#include <map>
#include <set>

#include "nodes/lock/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// No two processes act on one lock at once. So a session, which takes its locks with it, never ends while its owner
// holds a lease.
class OneLockHolder : public Check {
 public:
  using Check::Check;

 private:
  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* held = event.As<lock::LeaseHeld>()) {
      if (open_.contains(held->session)) return;
      Fail("{} got a lease of {} for session {}, which is not open", process.full_name(),
           FormatDuration(held->remaining), held->session.value);
    } else if (const auto* acquired = event.As<lock::LockAcquired>()) {
      OnAcquired(process, *acquired);
    } else if (const auto* opened = event.As<lock::SessionOpened>(); opened != nullptr && IsNews(opened->revision)) {
      open_.insert(opened->session);
    } else if (const auto* ended = event.As<lock::SessionEnded>(); ended != nullptr && IsNews(ended->revision)) {
      OnEnded(process, ended->session);
    }
  }

  bool IsNews(uint64_t revision) { return revision > std::exchange(revision_, std::max(revision_, revision)); }

  // An owner may hear of its lock only after its session has ended, but it then has no lease.
  void OnAcquired(const sim::Process& process, const lock::LockAcquired& acquired) {
    if (!open_.contains(acquired.session)) return;
    const lock::SessionId rival = std::exchange(holders_[acquired.path], acquired.session);
    if (!rival || rival == acquired.session) return;
    Fail("{} got the lock {} for session {}, while session {} had it", process.full_name(), Quote(acquired.path),
         acquired.session.value, rival.value);
  }

  void OnEnded(const sim::Process& replica, lock::SessionId session) {
    open_.erase(session);
    std::erase_if(holders_, [&](const auto& entry) { return entry.second == session; });
    if (const Leases::Lease* lease = scene().leases.Held(session)) {
      Fail("{} ended session {} and freed its locks, while {} had {} of its lease left", replica.full_name(),
           session.value, lease->owner->full_name(), FormatDuration(lease->Left()));
    }
  }

  uint64_t revision_ = 0;
  std::set<lock::SessionId> open_;
  std::map<std::string, lock::SessionId> holders_;  // By path.
};

}  // namespace

std::unique_ptr<Check> NewOneLockHolder(Scene& scene) { return New<OneLockHolder>(scene); }

}  // namespace tabletop::checks
