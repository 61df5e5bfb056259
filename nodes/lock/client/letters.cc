// What a Session hears from the leader, and the reads that this keeps fresh.
#include "engine/runtime/overloaded.h"
#include "engine/runtime/seam.h"
#include "nodes/lock/client/session.h"

namespace tabletop::lock {
namespace {

constexpr size_t kMaxNotices = 4096;

}  // namespace

void Session::ExpectLetters() { client_.leader_.PostLookouts(); }

// The next KeepAlive acknowledges them.
void Session::ReadLetters(const Grant& grant) {
  if (grant.through.term != read_.term) {
    StartOver(Notice::Kind::kFailOver);
  } else if (grant.overflowed) {
    StartOver(Notice::Kind::kOverflow);
  }
  read_ = grant.through;

  const Overloaded act{[&](const Invalidation& stale) { cache_.Invalidate(stale.path); },
                       [&](const LockReady& ready) {
                         if (const auto found = handles_.find(ready.handle); found != handles_.end()) {
                           found->second->Prod();
                         }
                       },
                       [&](const Notice& notice) { Announce(notice); }};
  for (const Letter& letter : grant.letters) std::visit(act, letter);
}

// Any letter may have been lost.
void Session::StartOver(Notice::Kind reason) {
  cache_.Flush();
  for (const auto& [id, handle] : handles_) handle->Prod();
  Announce({reason});
}

void Session::Announce(Notice notice) {
  if (notices_.size() >= kMaxNotices) notices_ = {{Notice::Kind::kOverflow}};
  notices_.push_back(std::move(notice));
  noticed_.NotifyAll();
}

Task<std::optional<Notice>> Session::NextNotice(Time deadline) {
  while (notices_.empty() && !ended_) {
    if (!co_await noticed_.Next(deadline)) break;
  }
  if (notices_.empty() || ended_) co_return std::nullopt;
  Notice notice = std::move(notices_.front());
  notices_.pop_front();
  co_return notice;
}

Task<absl::StatusOr<Node>> Session::Read(std::string path) {
  CO_ASSIGN_OR_RETURN(path, client_.Shorten(path));
  CO_ASSIGN_OR_RETURN(View view, co_await Look(path));
  co_return NodeIn(std::move(view), path);
}

Task<absl::StatusOr<std::vector<Child>>> Session::ReadDirectory(std::string path) {
  CO_ASSIGN_OR_RETURN(path, client_.Shorten(path));
  CO_ASSIGN_OR_RETURN(View view, co_await Look(path));
  co_return ChildrenIn(std::move(view), path);
}

Task<absl::StatusOr<View>> Session::Look(std::string path) {
  // The leader waits for an acknowledgement only as long as the lease lasts.
  if (const View* cached = cache_.Find(path); cached != nullptr && leased()) co_return *cached;
  absl::StatusOr<View> view = SessionHasEnded();
  co_await Race(env_, Ended(), Into(view, Fetch(std::move(path))));
  co_return view;
}

Task<absl::StatusOr<View>> Session::Fetch(std::string path) {
  // A new leader changes nothing that this session may have cached until it has heard from it.
  ExpectLetters();
  for (;;) {
    const uint64_t reservation = cache_.Reserve(path);
    absl::StatusOr<ReadNode::Reply> reply =
        co_await client_.Call(ReadNode{path, client_.principal_, /*children=*/true, id_, cache_.flushes()});
    if (IsTransient(reply.status())) continue;
    CO_RETURN_IF_ERROR(reply.status());
    if (reply->cachable_in == read_.term && !cache_.Fill(path, reservation, reply->view)) {
      Probe<"lock.invalidation-overtook-read">(env_);
    }
    co_return std::move(reply->view);
  }
}

}  // namespace tabletop::lock
