#include "nodes/tablet/server.h"

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/tablet/replication_service.h"
#include "nodes/tablet/scans.h"
#include "nodes/tablet/scripts.h"
#include "nodes/tablet/tenancy.h"

namespace tabletop::tablet {
namespace {

class Server {
 public:
  Server(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, lock::Session& session,
         const Settings& settings, const storage::Settings& storage)
      : env_(endpoint.env()),
        catalog_(client),
        cache_(storage),
        logs_(NewLogs(files, settings, session.id())),
        tables_(endpoint, client.cell()),
        context_{env_, settings, storage, client.cell(), session, files, catalog_, cache_, logs_, tables_, open_},
        tenancy_(endpoint, context_, open_),
        scans_(endpoint, open_),
        scripts_(endpoint, open_),
        replication_(endpoint, open_),
        service_(endpoint) {
    service_.Serve(this, &Server::OnReadRow);
    service_.Serve(this, &Server::OnMutate);
    service_.Serve(this, &Server::OnBatch);
    service_.Serve(this, &Server::OnSampleKeys);
  }

  // Taking the lock is what shows the server to the master.
  Task<> Run() {
    const client::Server self{context_.server(), env_.address()};
    if (!(co_await context_.session.Acquire(client::ServerLock(self.id), Encode(self))).ok()) co_return;
    env_.Emit(client::ServerStarted{self.id});
    co_await env_.stop_requested().Raised();
    co_await tenancy_.Evacuate();
  }

  // Writes that are on their way to the log can still be answered, which spares their clients a retry.
  Task<> FinishWrites() {
    const Time deadline = env_.Now() + 1s;
    for (CommitLog& log : logs_) co_await log.Drain(deadline);
  }

 private:
  Logs NewLogs(files::Client& files, const Settings& settings, client::ServerId server) {
    const auto log = [&](client::Level level) {
      return CommitLog(env_, files, settings, {server, level}, [this, level] { tenancy_.OnLogRolled(level); });
    };
    return {log(client::Level::kRoot), log(client::Level::kMetadata), log(client::Level::kUser)};
  }

  Task<absl::StatusOr<Row>> OnReadRow(const client::ReadRowRequest& request) {
    CO_ASSIGN_OR_RETURN(const std::shared_ptr<Tablet> tablet, open_.Require(request.table, {request.row}));
    co_return co_await tablet->Read(request);
  }

  Task<absl::StatusOr<client::MutateRequest::Reply>> OnMutate(const client::MutateRequest& request) {
    CO_ASSIGN_OR_RETURN(const std::shared_ptr<Tablet> tablet, open_.Require(request.table, {request.change.row}));
    co_return co_await tablet->Mutate(request);
  }

  // Side by side, so that they share the log's syncs.
  Task<absl::StatusOr<client::BatchRequest::Reply>> OnBatch(const client::BatchRequest& request) {
    client::BatchRequest::Reply batch;
    batch.outcomes.resize(request.mutations.size());
    Scope mutating(env_);
    for (size_t i = 0; i < batch.outcomes.size(); ++i)
      mutating.Spawn(MutateInto(batch.outcomes[i], request.mutations[i]));
    co_await mutating.Join();
    co_return batch;
  }

  Task<> MutateInto(client::BatchRequest::Outcome& outcome, const client::MutateRequest& request) {
    const auto tablet = open_.Require(request.table, {request.change.row});
    outcome = client::BatchRequest::Outcome::Pack(tablet.ok() ? co_await (*tablet)->Mutate(request) : tablet.status());
  }

  absl::StatusOr<client::SampleKeysRequest::Reply> OnSampleKeys(const client::SampleKeysRequest& request) {
    ASSIGN_OR_RETURN(const std::shared_ptr<Tablet> tablet, open_.Require(request.table, {request.row}));
    return tablet->SampleKeys(request);
  }

  Env& env_;
  client::Catalog catalog_;
  storage::Cache cache_;
  Logs logs_;
  TableCache tables_;
  TabletMap open_;
  Context context_;
  Tenancy tenancy_;
  Scans scans_;
  Scripts scripts_;
  ReplicationService replication_;
  rpc::Service service_;
};

}  // namespace

Task<> RunServer(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, Settings settings,
                 storage::Settings storage) {
  const std::unique_ptr<lock::Session> session = co_await lock::Session::Open(client.cell());
  Server server(endpoint, client, files, *session, settings, storage);
  co_await Race(endpoint.env(), server.Run(), session->Ended());
  co_await server.FinishWrites();
  if (session->ended()) co_await endpoint.env().Exit("it has lost its session with the lock cell");
  co_await session->Close();
  co_await endpoint.env().Sleep(10s);  // Callers that still have its address are turned away, and need not time out.
}

}  // namespace tabletop::tablet
