#include "nodes/lock/server/term.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "engine/paxos/leader_finder.h"
#include "engine/rpc/service.h"
#include "engine/runtime/seam.h"
#include "nodes/lock/client/events.h"
#include "nodes/lock/client/path.h"

namespace tabletop::lock {
namespace {

constexpr Duration kLongestWatch = 10min;
constexpr size_t kMaxCachedAreas = 64;
// For the leader's own commands, when too many others are waiting.
constexpr Duration kCommandRetryGap = 250ms;
// A lock-delay lasts at least its length, though this clock be 1% fast.
constexpr double kDelayAllowance = 1.02;

}  // namespace

Term::Term(rpc::Endpoint& endpoint, const paxos::Group& group, const Settings& settings, paxos::Replica& replica,
           Cell& cell)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      group_(group),
      settings_(settings),
      replica_(replica),
      cell_(cell),
      ballot_(replica.ballot()),
      sessions_changed_(env_),
      mail_(env_, ballot_),
      cachers_(env_, mail_, leases_),
      leases_(env_, cell.stretch(), [this](SessionId session) { return Expire(session); }),
      delays_(env_) {}

Task<> Term::Serve() {
  // The last leader granted its last lease before this term began, so none outlasts a whole one from now.
  for (const auto& [session, record] : cell_.sessions()) {
    OnOpened(session);
    for (const std::string& area : record.cached_areas) cachers_.Inherit(session, area);
  }
  for (const auto& [path, inode] : cell_.tree().inodes()) {
    if (inode.lock.delayed_since() == 0) continue;
    Probe<"lock.delay-outlived-leader">(env_);
    OnDelayed(path, inode.lock);
  }
  cell_.SetListener(this);
  const absl::Cleanup leave = [this] {
    cell_.SetListener(nullptr);
    delays_.Cancel();
  };

  rpc::Service service(endpoint_);
  service.Serve(this, &Term::OnOpenSession);
  service.Serve(this, &Term::OnKeepAlive);
  service.Serve(this, &Term::OnCloseSession);
  service.Serve(this, &Term::OnTakeTicket);
  service.Serve(this, &Term::OnPerform);
  service.Serve(this, &Term::OnReadNode);
  service.Serve(this, &Term::OnCheckSequencer);
  service.Serve(this, &Term::OnWatchPath);
  co_await FitLeasesToLoad();
}

Task<absl::StatusOr<Grant>> Term::OnOpenSession(OpenSession request) {
  const Time arrived = env_.Now();
  CO_RETURN_IF_ERROR(CheckPrincipal(request.principal));
  CO_ASSIGN_OR_RETURN(const Result admitted,
                      co_await Commit(AdmitSession{request.token, settings_.session_lease, request.principal}));
  co_return Renew({admitted.number}, arrived);
}

Task<absl::StatusOr<Grant>> Term::OnKeepAlive(KeepAlive request) {
  const Time arrived = env_.Now();
  mail_.Acknowledge(request.session, request.read);
  // A request that was slow to get here must not be held until the session has expired.
  const Duration hold = std::min(request.hold, (leases_.EndOf(request.session) - arrived) * 7 / 8);
  if (hold > 0s && !Nudged<"lock.keep-alive-not-held">()) co_await mail_.AwaitUnread(request.session, arrived + hold);
  co_return Renew(request.session, arrived);
}

Task<absl::StatusOr<Empty>> Term::OnCloseSession(CloseSession request) {
  cachers_.Forget(request.session);
  CO_RETURN_IF_ERROR((co_await Commit(request)).status());
  co_return Empty{};
}

absl::StatusOr<TakeTicket::Reply> Term::OnTakeTicket(const TakeTicket& /*request*/) {
  RETURN_IF_ERROR(replica_.CheckLeading());
  return TakeTicket::Reply{cell_.revision()};
}

Task<absl::StatusOr<Result>> Term::OnPerform(Perform request) {
  CO_RETURN_IF_ERROR(Validate(request));
  // Copies come when the log is slow, and logging each would make it slower.
  const RequestKey key{request.session, request.sequence, request.token};
  while (under_way_.contains(key)) co_await under_way_.at(key).Next();
  CO_RETURN_IF_ERROR(replica_.CheckLeading());
  if (request.session && !mail_.IsOpen(request.session)) co_return SessionHasEnded();
  if (const std::optional<Outcome> known = cell_.Recall(request)) {
    Probe<"lock.change-repeated">(env_);
    co_return known->Unpack();
  }
  const auto entry = under_way_.try_emplace(key, env_).first;
  const absl::Cleanup finish = [&] {
    entry->second.NotifyAll();
    under_way_.erase(entry);
  };
  co_return co_await Commit(std::move(request));
}

Task<absl::StatusOr<ReadNode::Reply>> Term::OnReadNode(ReadNode request) {
  CO_RETURN_IF_ERROR(CheckPath(request.path));
  const bool noted = request.cacher && co_await NoteArea(request.cacher, AreaOf(request.path));
  CO_RETURN_IF_ERROR(replica_.CheckLeading());
  ReadNode::Reply reply;
  CO_ASSIGN_OR_RETURN(reply.view, cell_.tree().Read(request.path, request.principal, request.children));
  if (noted && mail_.IsOpen(request.cacher) && cachers_.Admit(request.cacher, request.flushes, request.path)) {
    reply.cachable_in = ballot_;
  }
  co_return reply;
}

absl::StatusOr<CheckSequencer::Reply> Term::OnCheckSequencer(const CheckSequencer& request) {
  RETURN_IF_ERROR(replica_.CheckLeading());
  return CheckSequencer::Reply{cell_.Stands(request.sequencer)};
}

Task<absl::StatusOr<Listing>> Term::OnWatchPath(WatchPath request) {
  CO_RETURN_IF_ERROR(CheckPath(request.path));
  const auto watchers = watchers_.try_emplace(request.path, env_).first;
  ++watchers->second.count;
  const absl::Cleanup leave = [&] {
    if (--watchers->second.count == 0) watchers_.erase(watchers);
  };

  const Time give_up = env_.Now() + std::clamp<Duration>(request.hold, 0s, kLongestWatch);
  for (const Tree& tree = cell_.tree();; co_await watchers->second.changed.Next(give_up)) {
    CO_RETURN_IF_ERROR(replica_.CheckLeading());
    if (tree.VersionOf(request.path) != request.seen_version) co_return tree.List(request.path, request.principal);
    if (env_.Now() >= give_up || Nudged<"lock.watch-not-held">()) co_return Listing{request.seen_version};
  }
}

// One from an earlier era gets no box, and so no renewal: its locks may have been lost with the end of the log.
void Term::OnOpened(SessionId session) {
  const Cell::SessionRecord& record = *cell_.FindSession(session);
  leases_.Start(session, record.lease);
  if (record.era == paxos::EraOf(ballot_)) mail_.Open(session);
  sessions_changed_.NotifyAll();
}

void Term::OnEnded(SessionId session) {
  mail_.Close(session);
  cachers_.Forget(session);
  sessions_changed_.NotifyAll();
}

void Term::OnChanged(std::string_view path) {
  for (; !watchers_.empty(); path = ParentOf(path)) {
    if (const auto found = watchers_.find(path); found != watchers_.end()) found->second.changed.NotifyAll();
    if (path == kRoot) return;
  }
}

void Term::OnDelayed(const std::string& path, const Lock& lock) {
  delays_.Spawn(WaitOutLockDelay({path, lock.delayed_since()}, lock.delay()));
}

absl::StatusOr<Grant> Term::Renew(SessionId session, Time arrived) {
  // Read before the leader's lease is checked, so that a pause in between cannot date the grant after this term.
  const Duration held = env_.Now() - arrived;
  RETURN_IF_ERROR(replica_.CheckLeading());
  const std::optional<Duration> lease = mail_.IsOpen(session) ? leases_.Renew(session) : std::nullopt;
  if (!lease) {
    Probe<"lock.renewal-too-late">(env_);
    return SessionHasEnded();
  }
  Grant grant{session, *lease, held};
  mail_.Enclose(grant);
  return grant;
}

Task<absl::Status> Term::Expire(SessionId session) {
  if (cell_.FindSession(session) == nullptr) co_return absl::OkStatus();
  if (!replica_.leading() && Planted<"deposed-leader-expires-sessions">()) {
    co_return (co_await paxos::LeaderFinder(endpoint_, group_.replicas).Call(CloseSession{session}, 2s)).status();
  }
  CO_RETURN_IF_ERROR(replica_.CheckLeading());
  co_return (co_await Commit(ExpireSession{session, ballot_})).status();
}

// Gives whether the log says that the session caches there.
Task<bool> Term::NoteArea(SessionId session, std::string_view area) {
  const Cell::SessionRecord* record = cell_.FindSession(session);
  if (record == nullptr) co_return false;
  if (record->cached_areas.contains(std::string(area))) co_return true;
  if (record->cached_areas.size() >= kMaxCachedAreas) co_return false;
  co_return (co_await Commit(NoteCaching{session, std::string(area)})).ok();
}

Task<> Term::WaitOutLockDelay(EndLockDelay end, Duration delay) {
  co_await env_.Sleep(Scale(delay, kDelayAllowance));
  while (!(co_await Commit(end)).ok()) co_await env_.Sleep(kCommandRetryGap);
}

// The log must bound every lease that is outstanding. So it goes first on the way up, and last on the way down.
Task<> Term::FitLeasesToLoad() {
  for (Time settled = env_.Now() + cell_.stretch();;) {
    const Duration wanted = StretchFor(cell_.sessions().size(), settings_);
    const Duration logged = cell_.stretch();
    if (wanted <= logged && wanted != leases_.stretch()) {
      leases_.Stretch(wanted);
      settled = env_.Now() + logged;
      env_.Emit(LeasesStretched{cell_.sessions().size(), wanted});
    }
    if (wanted == logged || (wanted < logged && env_.Now() < settled)) {
      co_await sessions_changed_.Next(wanted == logged ? kNever : settled);
    } else if (!(co_await Commit(StretchLeases{wanted})).ok()) {
      co_await env_.Sleep(kCommandRetryGap);
    }
  }
}

// What a change touches depends on the commands ahead of it, so the cell may hand it back for a wider embargo.
Task<absl::StatusOr<Result>> Term::Commit(Change change) {
  Command command{.change = std::move(change)};
  for (Cachers::Embargo embargo(cachers_);; Probe<"lock.footprint-grew">(env_)) {
    co_await embargo.Extend(cell_.Footprint(command.change));
    for (const std::string& path : embargo.paths()) command.uncached.insert(Checksum(path));
    CO_ASSIGN_OR_RETURN(const std::string applied, co_await replica_.Propose(Encode(command)));
    if (applied.empty()) continue;
    CO_ASSIGN_OR_RETURN(const Outcome outcome, Decode<Outcome>(applied));
    co_return outcome.Unpack();
  }
}

}  // namespace tabletop::lock
