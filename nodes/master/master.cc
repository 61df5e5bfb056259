#include "nodes/master/master.h"

#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/lock/client/session.h"
#include "nodes/master/assigner.h"
#include "nodes/master/collector.h"
#include "nodes/master/tables.h"

namespace tabletop::master {
namespace {

Task<> Lead(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, const Settings& settings,
            lock::Session& session) {
  Env& env = endpoint.env();
  if (!(co_await session.Acquire(client::kMasterLock, Encode(Server{session.id(), env.address()}))).ok()) co_return;
  env.Emit(client::MasterElected{session.id()});

  Assigner assigner(endpoint, client, files, settings);
  const TableMaker table_maker(endpoint, client, [&] { assigner.Resurvey(); });
  for (;;) {
    co_await env.Sleep(settings.collection_period);
    (co_await Collect(client, files)).IgnoreError();  // The next round takes what this one left.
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
