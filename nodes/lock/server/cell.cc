#include "nodes/lock/server/cell.h"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/lock/client/events.h"
#include "nodes/lock/client/path.h"

namespace tabletop::lock {
namespace {

constexpr size_t kReceiptsWithoutSession = 4096;

// How a snapshot of any release starts.
struct FormatOnly {
  uint32_t version = 0;
  TT_FIELDS(version);
};

// An era is a count of seconds, and this leaves two million revisions for each second. So a cell that was forced to
// carry on reuses no generation or session id from the part of its log that it lost.
constexpr uint64_t FirstRevisionOf(paxos::Era era) { return uint64_t{era} << 21; }

}  // namespace

Cell::Cell(Env& env) : env_(env) {
  state_.tree.Put(kRoot, {.kind = NodeKind::kDirectory, .access = AccessList::Public()});
}

std::string Cell::Apply(std::string_view command, paxos::Ballot ballot) {
  absl::StatusOr<Command> decoded = Decode<Command>(command);
  // A replica that skipped a command from a later release would part ways with the others.
  TT_CHECK(decoded.ok() && decoded->format == kFormatVersion);
  state_.revision = std::max(state_.revision, FirstRevisionOf(paxos::EraOf(ballot))) + 1;

  uncached_ = std::move(decoded->uncached);
  for (const std::string& path : Footprint(decoded->change)) {
    if (!uncached_.contains(Checksum(path))) return "";
  }
  return Encode(Outcome::Of(std::visit([&](const auto& change) { return Carry(change, ballot); }, decoded->change)));
}

std::string Cell::Snapshot() const { return Encode(state_); }

absl::Status Cell::Restore(std::string_view snapshot) {
  ASSIGN_OR_RETURN(const FormatOnly format, Decode<FormatOnly>(snapshot));
  if (format.version != kFormatVersion) {
    return absl::FailedPreconditionError(
        fmt::format("the lock cell's snapshot has format {}, and this release reads {}; run the release that wrote it",
                    format.version, kFormatVersion));
  }
  ASSIGN_OR_RETURN(state_, Decode<State>(snapshot));
  return absl::OkStatus();
}

const Cell::SessionRecord* Cell::FindSession(SessionId session) const {
  const auto found = state_.sessions.find(session);
  return found == state_.sessions.end() ? nullptr : &found->second;
}

std::optional<Outcome> Cell::Recall(const Perform& request) const {
  if (!request.session) return state_.receipts.Find(request);
  const SessionRecord* session = FindSession(request.session);
  return session == nullptr ? Outcome::Of(SessionHasEnded()) : session->receipts.Find(request);
}

Cell::Answer Cell::Carry(const AdmitSession& command, paxos::Ballot ballot) {
  if (const auto found = state_.opened_by.find(command.token); found != state_.opened_by.end()) {
    return Result{found->second.value};
  }
  if (state_.sessions.size() >= kMaxSessions) {
    return absl::OutOfRangeError(fmt::format("the lock cell has its limit of {} sessions", kMaxSessions));
  }
  const SessionId session{revision()};
  state_.opened_by[command.token] = session;
  state_.sessions[session] = {command.lease, command.token, command.principal, paxos::EraOf(ballot)};
  env_.Emit(SessionOpened{revision(), session});
  if (listener_ != nullptr) listener_->OnOpened(session);
  return Result{session.value};
}

Cell::Answer Cell::Carry(const ExpireSession& command, paxos::Ballot ballot) {
  if (command.ballot != ballot) return absl::AbortedError("another leader may have renewed the session");
  End(command.session, /*expired=*/true);
  return Result{};
}

Cell::Answer Cell::Carry(const CloseSession& command, paxos::Ballot /*ballot*/) {
  End(command.session, /*expired=*/false);
  return Result{};
}

Cell::Answer Cell::Carry(const Perform& request, paxos::Ballot /*ballot*/) {
  if (const std::optional<Outcome> known = Recall(request)) return known->Unpack();
  SessionRecord* session = request.session ? &state_.sessions.at(request.session) : nullptr;
  const Caller caller{request.session, session != nullptr ? session->principal : request.principal};
  Answer answer = std::visit([&](const auto& operation) { return Do(caller, operation); }, request.operation);
  if (session != nullptr) {
    session->receipts.Add(request, Outcome::Of(answer), 1);
  } else {
    state_.receipts.Add(request, Outcome::Of(answer), kReceiptsWithoutSession);
  }
  return answer;
}

Cell::Answer Cell::Carry(const NoteCaching& command, paxos::Ballot /*ballot*/) {
  const auto found = state_.sessions.find(command.session);
  if (found != state_.sessions.end()) found->second.cached_areas.insert(command.area);
  return Result{};
}

Cell::Answer Cell::Carry(const StretchLeases& command, paxos::Ballot /*ballot*/) {
  state_.stretch = command.lease;
  return Result{};
}

void Cell::End(SessionId session, bool expired) {
  const auto found = state_.sessions.find(session);
  if (found == state_.sessions.end()) return;
  env_.Emit(SessionEnded{revision(), session, expired});
  // First, so that none of its locks passes to another of its own handles.
  std::map<HandleId, HandleRecord>& handles = found->second.handles;
  for (const auto& [handle, record] : handles) {
    if (const std::optional<Opened> opened = FindOpened({session, handle})) opened->inode.lock.Withdraw(opened->handle);
  }
  while (!handles.empty()) Close({session, handles.begin()->first}, expired);
  state_.opened_by.erase(found->second.token);
  state_.sessions.erase(found);
  if (listener_ != nullptr) listener_->OnEnded(session);
}

void Cell::Changed(std::string_view path) {
  TT_CHECK(uncached_.contains(Checksum(path)));
  state_.tree.Touch(path, revision());
  if (listener_ != nullptr) listener_->OnChanged(path);
}

void Cell::Notify(const Inode& inode, bool Interests::* interest, Notice::Kind kind, std::string_view path) {
  if (listener_ == nullptr) return;
  for (const auto& [handle, interests] : inode.listeners) {
    if (interests.*interest) Tell(handle, inode, kind, path);
  }
}

void Cell::Tell(HandleRef handle, const Inode& inode, Notice::Kind kind, std::string_view path) {
  if (listener_ == nullptr || !Allows(inode.node, &AccessList::readers, FindSession(handle.session)->principal)) return;
  listener_->OnLetter(handle.session, Notice{kind, handle.handle, std::string(path)});
}

}  // namespace tabletop::lock
