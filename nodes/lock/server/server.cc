#include "nodes/lock/server/server.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "engine/paxos/leader_finder.h"
#include "engine/paxos/replica.h"
#include "engine/rpc/service.h"
#include "engine/runtime/seam.h"
#include "nodes/lock/server/cell.h"
#include "nodes/lock/server/leases.h"

namespace tabletop::lock {
namespace {

constexpr Duration kLongestHold = 10min;

paxos::Group GroupOf(std::vector<std::string> replica_names) {
  return {std::string(kGroupName), std::move(replica_names)};
}

class Server {
 public:
  Server(rpc::Endpoint& endpoint, const std::vector<std::string>& replica_names, paxos::Seat seat,
         const Settings& settings, const paxos::Settings& paxos_settings)
      : endpoint_(endpoint),
        env_(endpoint.env()),
        replica_names_(replica_names),
        settings_(settings),
        cell_(env_),
        replica_(endpoint, GroupOf(replica_names), seat, paxos_settings, cell_),
        leases_(env_, [this](SessionId session) { return Expire(session); }) {}

  Task<> Run() {
    Scope scope(env_);
    scope.Spawn(replica_.WhileLeading([this](paxos::Ballot ballot) { return Lead(ballot); }));
    co_await replica_.Run();
  }

 private:
  Task<> Lead(paxos::Ballot ballot) {
    term_ = ballot;
    // The last leader granted its last lease before this term began, so none outlasts a whole one from now.
    leases_.StopAll();
    for (const auto& [session, record] : cell_.sessions()) leases_.Start(session, record.lease);
    const absl::Cleanup stop_timers = [this] {
      if (!Planted<"deposed-leader-expires-sessions">()) leases_.StopAll();
    };

    rpc::Service service(endpoint_);
    service.Serve(this, &Server::OnOpenSession);
    service.Serve(this, &Server::OnKeepAlive);
    service.Serve(this, &Server::OnCloseSession);
    service.Serve(this, &Server::OnTryAcquire);
    service.Serve(this, &Server::OnReadFile);
    service.Serve(this, &Server::OnWriteFile);
    service.Serve(this, &Server::OnRemoveFile);
    service.Serve(this, &Server::OnWatchPath);
    co_await env_.SleepUntil(kNever);
  }

  Task<absl::StatusOr<Grant>> OnOpenSession(OpenSession request) {
    const Time arrived = env_.Now();
    CO_ASSIGN_OR_RETURN(const uint64_t id, co_await Commit(AdmitSession{request.token, settings_.session_lease}));
    const auto found = cell_.sessions().find({id});
    if (found != cell_.sessions().end()) leases_.Start({id}, found->second.lease);
    co_return Renew({id}, arrived);
  }

  Task<absl::StatusOr<Grant>> OnKeepAlive(KeepAlive request) {
    const Time arrived = env_.Now();
    // A request that was slow to get here must not be held until the session has expired.
    const Duration hold = std::min(request.hold, leases_.Remaining(request.session) * 3 / 4);
    if (hold > 0s && !Nudged<"lock.keep-alive-not-held">()) co_await env_.Sleep(hold);
    co_return Renew(request.session, arrived);
  }

  Task<absl::StatusOr<Empty>> OnCloseSession(CloseSession request) {
    CO_RETURN_IF_ERROR((co_await Commit(request)).status());
    co_return Empty{};
  }

  Task<absl::StatusOr<TryAcquire::Reply>> OnTryAcquire(TryAcquire request) {
    CO_RETURN_IF_ERROR(CheckFile(request.path, request.contents));
    CO_ASSIGN_OR_RETURN(const uint64_t taken_in, co_await Commit(std::move(request)));
    co_return TryAcquire::Reply{taken_in};
  }

  absl::StatusOr<ReadFile::Reply> OnReadFile(const ReadFile& request) {
    RETURN_IF_ERROR(CheckFile(request.path));
    RETURN_IF_ERROR(replica_.CheckLeading());
    ReadFile::Reply reply{.revision = cell_.revision()};
    if (const Node* node = cell_.tree().Find(request.path)) reply.node = *node;
    return reply;
  }

  Task<absl::StatusOr<WriteFile::Reply>> OnWriteFile(WriteFile request) {
    CO_RETURN_IF_ERROR(CheckFile(request.path, request.contents));
    CO_ASSIGN_OR_RETURN(const uint64_t generation, co_await Commit(std::move(request)));
    co_return WriteFile::Reply{generation};
  }

  Task<absl::StatusOr<Empty>> OnRemoveFile(RemoveFile request) {
    CO_RETURN_IF_ERROR(CheckFile(request.path));
    CO_RETURN_IF_ERROR((co_await Commit(std::move(request))).status());
    co_return Empty{};
  }

  Task<absl::StatusOr<Listing>> OnWatchPath(WatchPath request) {
    CO_ASSIGN_OR_RETURN(const std::string_view path, CheckDirectory(request.path));
    const Time give_up = env_.Now() + std::clamp<Duration>(request.hold, 0s, kLongestHold);
    for (;;) {
      CO_RETURN_IF_ERROR(replica_.CheckLeading());
      if (cell_.tree().VersionOf(path) != request.seen_version) co_return cell_.tree().List(path);
      if (env_.Now() >= give_up || Nudged<"lock.watch-not-held">()) co_return Listing{request.seen_version};
      co_await cell_.changed().Next(give_up);
    }
  }

  absl::StatusOr<Grant> Renew(SessionId session, Time arrived) {
    // Read before the leader's lease is checked, so that a pause in between cannot date the grant after this term.
    const Duration held = env_.Now() - arrived;
    RETURN_IF_ERROR(replica_.CheckLeading());
    const auto found = cell_.sessions().find(session);
    if (found == cell_.sessions().end() || !leases_.Renew(session)) {
      Probe<"lock.renewal-too-late">(env_);
      return SessionHasEnded();
    }
    return Grant{session, found->second.lease, held};
  }

  Task<absl::Status> Expire(SessionId session) {
    if (!cell_.sessions().contains(session)) co_return absl::OkStatus();
    if (!replica_.leading() && Planted<"deposed-leader-expires-sessions">()) {
      co_return (co_await paxos::LeaderFinder(endpoint_, replica_names_).Call(CloseSession{session}, 2s)).status();
    }
    CO_RETURN_IF_ERROR(replica_.CheckLeading());
    co_return (co_await Commit(ExpireSession{session, term_})).status();
  }

  Task<absl::StatusOr<uint64_t>> Commit(Change change) {
    CO_ASSIGN_OR_RETURN(const std::string result, co_await replica_.Propose(Encode(Command{std::move(change)})));
    CO_ASSIGN_OR_RETURN(const Outcome outcome, Decode<Outcome>(result));
    CO_RETURN_IF_ERROR(absl::Status(outcome.code, outcome.message));
    co_return outcome.value;
  }

  rpc::Endpoint& endpoint_;
  Env& env_;
  std::vector<std::string> replica_names_;
  Settings settings_;
  Cell cell_;
  paxos::Replica replica_;
  paxos::Ballot term_;  // The one in which the timers were started.
  Leases leases_;
};

}  // namespace

Task<absl::Status> Format(Env& env, rpc::ClusterId cluster, std::vector<std::string> replica_names, paxos::Seat seat) {
  return paxos::Format(env, cluster, GroupOf(std::move(replica_names)), seat);
}

Task<> RunServer(rpc::Endpoint& endpoint, std::vector<std::string> replica_names, paxos::Seat seat, Settings settings,
                 paxos::Settings paxos_settings) {
  Server server(endpoint, replica_names, seat, settings, paxos_settings);
  co_await server.Run();
}

}  // namespace tabletop::lock
