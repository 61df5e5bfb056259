// Cell's operations on locks.
#include <fmt/core.h>

#include "nodes/lock/client/events.h"
#include "nodes/lock/server/cell.h"

namespace tabletop::lock {

bool Cell::Stands(const Sequencer& sequencer) const {
  const Inode* inode = state_.tree.Find(sequencer.path);
  if (inode == nullptr || inode->lock.mode() != sequencer.mode) return false;
  const auto holder = inode->lock.holders().find({sequencer.session, sequencer.handle});
  return holder != inode->lock.holders().end() && holder->second == sequencer.generation;
}

Cell::Answer Cell::Do(const Caller& caller, const RequestLock& request) {
  return Contend(caller, {{caller.session, request.handle}, request.mode}, request.wait);
}

Cell::Answer Cell::Do(const Caller& caller, const DropLock& drop) {
  if (const std::optional<Opened> opened = FindOpened({caller.session, drop.handle})) LetGo(*opened, 0s);
  return Result{};
}

Cell::Answer Cell::Do(const Caller& caller, const Claim& claim) {
  const HandleRef handle{caller.session, claim.handle};
  Lock::Request request{handle, LockMode::kExclusive, claim.contents};
  if (!FindOpened(handle)) {
    Close(handle, /*expired=*/false);  // It may be left over from a claim that was withdrawn.
    const OpenOptions options{OpenOptions::Create::kIfAbsent, NodeKind::kClaim, claim.contents, {}, /*parents=*/true};
    ASSIGN_OR_RETURN(const Result opened, Do(caller, OpenHandle{claim.handle, claim.path, options}));
    if (opened.created) request.contents.reset();
  }
  return Contend(caller, std::move(request), /*wait=*/true);
}

Cell::Answer Cell::Carry(const EndLockDelay& command, paxos::Ballot /*ballot*/) {
  Inode* inode = state_.tree.Find(command.path);
  if (inode != nullptr && inode->lock.delayed_since() == command.since) {
    inode->lock.EndDelay();
    Settle(command.path);
  }
  return Result{};
}

Cell::Answer Cell::Contend(const Caller& caller, Lock::Request request, bool wait) {
  const HandleRef asker = request.asker;
  const LockMode mode = request.mode;
  ASSIGN_OR_RETURN(const Opened opened, Use(caller, asker.handle, &AccessList::writers));
  Lock& lock = opened.inode.lock;
  if (const auto held = lock.holders().find(asker); held != lock.holders().end()) {
    if (lock.mode() == mode) return Result{held->second};
    return absl::FailedPreconditionError(
        fmt::format("this handle holds {} in the other mode; release it first", Quote(opened.path)));
  }
  if (const Lock::Request* earlier = lock.RequestOf(asker)) {
    if (wait && earlier->mode == mode) {
      TellHolders(opened.path, opened.inode, mode);  // The last leader's notice may have been lost with it.
      return Result{};
    }
    LetGo(opened, 0s);  // Whatever it waited for still keeps the node.
  }

  TellHolders(opened.path, opened.inode, mode);
  const bool admitted = lock.Admits(mode);
  if (!admitted && !wait) return absl::AbortedError(fmt::format("the lock {} is taken", Quote(opened.path)));
  lock.Enqueue(std::move(request), revision());
  Settle(opened.path, asker);
  return Result{admitted ? revision() : 0};
}

void Cell::TellHolders(const std::string& path, Inode& inode, LockMode wanted) {
  if (!inode.lock.Conflicts(wanted)) return;
  for (const auto& [holder, generation] : inode.lock.holders()) {
    const auto listener = inode.listeners.find(holder);
    if (listener != inode.listeners.end() && listener->second.lock)
      Tell(holder, inode, Notice::Kind::kLockWanted, path);
  }
}

void Cell::LetGo(const Opened& opened, Duration delay) {
  Lock& lock = opened.inode.lock;
  lock.Withdraw(opened.handle);
  if (lock.Release(opened.handle)) {
    env_.Emit(LockFreed{revision(), opened.path, opened.handle.session, opened.handle.handle, delay});
    LockChanged(opened.path, opened.inode, Notice::Kind::kLockReleased);
    if (delay > 0s) lock.Delay(delay, revision());
    if (delay > 0s && listener_ != nullptr) listener_->OnDelayed(opened.path, lock);
  }
  Settle(opened.path);
}

void Cell::Settle(const std::string& path, HandleRef asker) {
  Inode& inode = *state_.tree.Find(path);
  const size_t held_by = inode.lock.holders().size();
  while (std::optional<Lock::Request> granted = inode.lock.GrantNext(revision())) {
    const auto [session, handle] = granted->asker;
    if (granted->contents) {
      Node node = inode.node;
      node.contents = *std::move(granted->contents);
      Store(path, std::move(node));
    }
    env_.Emit(LockGranted{revision(), path, session, handle, granted->mode});
    LockChanged(path, inode, Notice::Kind::kLockAcquired);
    if (listener_ != nullptr && granted->asker != asker) listener_->OnLetter(session, LockReady{handle});
  }
  if (const Lock::Request* next = inode.lock.first_waiting();
      next != nullptr && inode.lock.holders().size() > held_by) {
    TellHolders(path, inode, next->mode);
  }
  const NodeKind kind = inode.node.kind;
  if (inode.lock.idle() && (kind == NodeKind::kClaim || (kind == NodeKind::kEphemeral && inode.handles == 0))) {
    Erase(path);
  }
}

void Cell::LockChanged(const std::string& path, Inode& inode, Notice::Kind kind) {
  const std::map<HandleRef, uint64_t>& holders = inode.lock.holders();
  const bool shared = inode.lock.mode() == LockMode::kShared;
  inode.node.holder = shared || holders.empty() ? SessionId{} : holders.begin()->first.session;
  inode.node.sharers = shared ? holders.size() : 0;
  Changed(path);
  Notify(inode, &Interests::lock, kind, path);
}

}  // namespace tabletop::lock
