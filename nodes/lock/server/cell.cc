#include "nodes/lock/server/cell.h"

#include <fmt/core.h>

#include "engine/runtime/overloaded.h"
#include "nodes/lock/client/events.h"

namespace tabletop::lock {

absl::Status SessionHasEnded() { return absl::AbortedError("it expired"); }

std::string Cell::Apply(std::string_view command, paxos::Ballot ballot) {
  const absl::StatusOr<Command> decoded = Decode<Command>(command);
  // A replica that skipped a command from a later release would part ways with the others.
  TT_CHECK(decoded.ok() && decoded->format == kFormatVersion);

  ++state_.revision;
  changed_.NotifyAll();
  const absl::StatusOr<uint64_t> result = Carry(decoded->change, ballot);
  return Encode(Outcome{result.value_or(0), result.status().code(), std::string(result.status().message())});
}

std::string Cell::Snapshot() const { return Encode(state_); }

absl::Status Cell::Restore(std::string_view snapshot) {
  ASSIGN_OR_RETURN(State state, Decode<State>(snapshot));
  if (state.format != kFormatVersion) {
    return absl::FailedPreconditionError(
        fmt::format("the lock cell's snapshot has format {}, and this release reads {}; run the release that wrote it",
                    state.format, kFormatVersion));
  }
  state_ = std::move(state);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> Cell::Carry(const Change& change, paxos::Ballot ballot) {
  using Result = absl::StatusOr<uint64_t>;
  const Overloaded carry{[&](const AdmitSession& command) -> Result { return Admit(command).value; },
                         [&](const ExpireSession& command) -> Result {
                           RETURN_IF_ERROR(Expire(command, ballot));
                           return 0;
                         },
                         [&](const CloseSession& request) -> Result {
                           End(request.session, /*expired=*/false);
                           return 0;
                         },
                         [&](const TryAcquire& request) -> Result { return Lock(request); },
                         [&](const WriteFile& request) -> Result { return state_.tree.Write(request, revision()); },
                         [&](const RemoveFile& request) -> Result {
                           RETURN_IF_ERROR(state_.tree.Remove(request, revision()));
                           return 0;
                         }};
  return std::visit(carry, change);
}

SessionId Cell::Admit(const AdmitSession& command) {
  const auto [entry, fresh] = state_.opened_by.try_emplace(command.token, SessionId{revision()});
  const SessionId session = entry->second;
  if (fresh) {
    state_.sessions[session] = {.lease = command.lease, .token = command.token};
    env_.Emit(SessionOpened{revision(), session});
  }
  return session;
}

absl::Status Cell::Expire(const ExpireSession& command, paxos::Ballot ballot) {
  if (command.ballot != ballot) return absl::AbortedError("another leader may have renewed the session");
  End(command.session, /*expired=*/true);
  return absl::OkStatus();
}

void Cell::End(SessionId session, bool expired) {
  const auto record = state_.sessions.extract(session);
  if (record.empty()) return;
  for (const std::string& path : record.mapped().locks) state_.tree.Unlock(path);
  state_.opened_by.erase(record.mapped().token);
  env_.Emit(SessionEnded{revision(), session, expired});
}

absl::StatusOr<uint64_t> Cell::Lock(const TryAcquire& request) {
  const auto session = state_.sessions.find(request.session);
  if (session == state_.sessions.end()) return SessionHasEnded();
  ASSIGN_OR_RETURN(const Node* lock, state_.tree.Lock(request, revision()));
  if (lock->holder != request.session) return state_.tree.VersionOf(request.path);
  if (lock->generation == revision()) {
    session->second.locks.push_back(request.path);
    env_.Emit(LockGranted{revision(), request.path, request.session});
  }
  return 0;
}

}  // namespace tabletop::lock
