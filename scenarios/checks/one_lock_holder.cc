#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>
#include <utility>

#include "nodes/lock/client/events.h"
#include "scenarios/checks/kinds.h"

namespace tabletop::checks {
namespace {

// No two processes act on one lock at once, unless both share it. So a session, which takes its locks with it, never
// ends while its owner holds a lease.
class OneLockHolder : public Check {
 public:
  using Check::Check;

 private:
  using Holders = std::map<std::pair<lock::SessionId, lock::HandleId>, lock::LockMode>;

  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* held = event.As<lock::LeaseHeld>()) {
      if (open_.contains(held->session)) return;
      Fail("{} got a lease of {} for session {}, which is not open", process.full_name(),
           FormatDuration(held->remaining), held->session.value);
    } else if (const auto* acquired = event.As<lock::LockAcquired>()) {
      OnAcquired(process, *acquired);
    } else if (const auto* released = event.As<lock::LockReleased>()) {
      Release({released->session, released->handle}, released->path);
      if (open_.contains(released->session)) open_[released->session].erase({released->handle, released->path});
    } else if (const auto* opened = event.As<lock::SessionOpened>(); opened != nullptr && opened->session > newest_) {
      newest_ = opened->session;
      open_.try_emplace(newest_);
    } else if (const lock::SessionEnded* ended = scene().session_ended) {
      OnEnded(process, ended->session);
    }
  }

  // An owner may hear of its lock only after its session has ended, but it then has no lease.
  void OnAcquired(const sim::Process& process, const lock::LockAcquired& acquired) {
    if (!open_.contains(acquired.session)) return;
    Holders& holders = holders_[acquired.path];
    const Holders::key_type own(acquired.session, acquired.handle);
    for (const auto& [rival, mode] : holders) {
      if (rival == own || (mode == lock::LockMode::kShared && acquired.mode == lock::LockMode::kShared)) continue;
      Fail("{} got the lock {} for session {}, while session {} had it", process.full_name(), Quote(acquired.path),
           acquired.session.value, rival.first.value);
    }
    holders[own] = acquired.mode;
    open_[acquired.session].emplace(acquired.handle, acquired.path);
  }

  void Release(Holders::key_type holder, const std::string& path) {
    Holders& holders = holders_[path];
    holders.erase(holder);
    if (holders.empty()) holders_.erase(path);
  }

  void OnEnded(const sim::Process& replica, lock::SessionId session) {
    for (const auto& [handle, path] : open_[session]) Release({session, handle}, path);
    open_.erase(session);
    if (const Leases::Lease* lease = scene().leases.Held(session)) {
      Fail("{} ended session {} and freed its locks, while {} had {} of its lease left", replica.full_name(),
           session.value, lease->owner->full_name(), FormatDuration(lease->Left()));
    }
  }

  lock::SessionId newest_;
  absl::flat_hash_map<lock::SessionId, std::set<std::pair<lock::HandleId, std::string>>> open_;  // With their locks.
  std::map<std::string, Holders> holders_;                                                       // By path.
};

}  // namespace

std::unique_ptr<Check> NewOneLockHolder(Scene& scene) { return New<OneLockHolder>(scene); }

}  // namespace tabletop::checks
