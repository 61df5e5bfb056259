#include "nodes/lock/client/handle.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "nodes/lock/client/events.h"
#include "nodes/lock/client/session.h"

namespace tabletop::lock {

Handle::Handle(Session& session, HandleId id, std::string path)
    : session_(session), id_(id), path_(std::move(path)), prodded_(session.env_) {
  session_.handles_.emplace(id_, this);
}

Handle::~Handle() {
  session_.handles_.erase(id_);
  if (closed_) return;
  session_.changes_.Post(CloseHandle{id_},
                         granted_ ? std::optional(LockReleased{path_, session_.id(), id_}) : std::nullopt);
}

Task<absl::StatusOr<Node>> Handle::Read() {
  CO_ASSIGN_OR_RETURN(View view, co_await Look());
  co_return NodeIn(std::move(view), path_);
}

Task<absl::StatusOr<std::vector<Child>>> Handle::ReadDirectory() {
  CO_ASSIGN_OR_RETURN(View view, co_await Look());
  co_return ChildrenIn(std::move(view), path_);
}

Task<absl::StatusOr<uint64_t>> Handle::Write(std::string contents, Condition condition) {
  return Make(SetContents{id_, std::move(contents), std::move(condition)});
}

Task<absl::StatusOr<uint64_t>> Handle::SetAccess(AccessList access, Condition condition) {
  return Make(SetAccessList{id_, std::move(access), std::move(condition)});
}

Task<absl::Status> Handle::Delete(Condition condition) {
  co_return (co_await Make(DeleteNode{id_, std::move(condition)})).status();
}

Task<absl::StatusOr<Sequencer>> Handle::Acquire(LockMode mode) {
  return Contend(RequestLock{id_, mode, /*wait=*/true}, mode);
}

Task<absl::StatusOr<Sequencer>> Handle::TryAcquire(LockMode mode) { return Contend(RequestLock{id_, mode}, mode); }

bool Handle::held() const { return granted_ && session_.leased(); }

Task<absl::Status> Handle::Release() {
  Disown();
  co_return (co_await Make(DropLock{id_})).status();
}

Task<absl::Status> Handle::Close() {
  CO_RETURN_IF_ERROR(CheckOpen());
  Disown();
  closed_ = true;
  co_return (co_await session_.changes_.Make(CloseHandle{id_})).status();
}

absl::Status Handle::CheckOpen() const {
  if (!closed_) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format("this handle on {} is closed; open another", Quote(path_)));
}

Task<absl::StatusOr<View>> Handle::Look() {
  CO_RETURN_IF_ERROR(CheckOpen());
  CO_ASSIGN_OR_RETURN(View view, co_await session_.Look(path_));
  if (!view.node || view.node->instance != instance_) co_return View{};
  co_return view;
}

Task<absl::StatusOr<uint64_t>> Handle::Make(Operation operation) {
  CO_RETURN_IF_ERROR(CheckOpen());
  CO_ASSIGN_OR_RETURN(const Result result, co_await session_.changes_.Make(std::move(operation)));
  co_return result.number;
}

// The cell keeps the queue. A grant that comes later is announced by a letter, and confirmed by asking again.
Task<absl::StatusOr<Sequencer>> Handle::Contend(Operation request, LockMode mode) {
  const uint64_t turn = ++turn_;
  Prod();
  bool refused = false;
  const absl::Cleanup withdraw = [&] {
    if (turn == turn_ && !granted_ && !refused && !closed_) session_.changes_.Post(DropLock{id_});
  };

  while (turn == turn_) {
    const uint64_t prods = prods_;
    const absl::StatusOr<uint64_t> generation = co_await Make(request);
    if (turn != turn_) break;
    refused = absl::IsAborted(generation.status());
    CO_RETURN_IF_ERROR(generation.status());
    if (session_.ended()) co_return SessionHasEnded();
    if (*generation != 0) {
      if (!std::exchange(granted_, true))
        session_.env_.Emit(LockAcquired{path_, session_.id(), id_, mode, *generation});
      co_return Sequencer{path_, mode, *generation, session_.id(), id_};
    }
    session_.ExpectLetters();
    while (prods == prods_) co_await prodded_.Next();
  }
  co_return absl::AbortedError(fmt::format("a later call on the lock {} overtook this one", Quote(path_)));
}

void Handle::Prod() {
  ++prods_;
  prodded_.NotifyAll();
}

void Handle::Disown() {
  ++turn_;
  Prod();
  if (std::exchange(granted_, false)) session_.env_.Emit(LockReleased{path_, session_.id(), id_});
}

}  // namespace tabletop::lock
