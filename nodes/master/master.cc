#include "nodes/master/master.h"

#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/lock/client/session.h"
#include "nodes/master/administrator.h"
#include "nodes/master/assigner.h"
#include "nodes/master/collector.h"

namespace tabletop::master {
namespace {

Task<> Lead(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, const Settings& settings,
            lock::Session& session) {
  Env& env = endpoint.env();
  if (!(co_await session.Acquire(client::kMasterLock, Encode(Server{session.id(), env.address()}))).ok()) co_return;
  env.Emit(client::MasterElected{session.id()});

  Assigner assigner(endpoint, client, files, settings);
  const Administrator administrator(client, files, {session.id().value}, assigner.table_roll(),
                                    std::bind_front(&Assigner::Adopt, &assigner));
  for (Collector collector(client, files, assigner.roster());;) {
    co_await env.Sleep(settings.collection_period);
    (co_await collector.Collect()).IgnoreError();  // The next round takes what this one left.
  }
}

Task<> UntilAskedToStop(Env& env) { co_await env.stop_requested().Raised(); }

}  // namespace

Task<> RunMaster(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, Settings settings) {
  Env& env = endpoint.env();
  const std::unique_ptr<lock::Session> session = co_await lock::Session::Open(client.cell());
  co_await Race(env, Lead(endpoint, client, files, settings, *session),
                Race(env, session->Ended(), UntilAskedToStop(env)));
  if (session->ended()) co_await env.Exit("it has lost its session with the lock cell");
  co_await session->Close();
}

}  // namespace tabletop::master
