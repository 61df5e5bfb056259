#include "nodes/host/deployment/shutdown.h"

#include <algorithm>
#include <csignal>

#include "nodes/client/catalog.h"
#include "nodes/client/paths.h"
#include "nodes/client/servers.h"

namespace tabletop::deployment {
namespace {

// A server that has given up its tablets turns callers away, which spares them a time-out.
constexpr Duration kLinger = 1s;

std::vector<Member> Running(const Supervisor& supervisor, Job job) {
  std::vector<Member> members = supervisor.Wanted();
  std::erase_if(members, [job](const Member& member) { return member.job != job; });
  return members;
}

Task<> StopEach(Supervisor& supervisor, std::vector<Job> jobs) {
  for (const Job job : jobs) {
    for (const Member& member : Running(supervisor, job)) supervisor.Stop(member, SIGTERM);
  }
  co_await supervisor.Stopped();
}

// A tablet server gives up its lock after its last tablet.
Task<absl::Status> Evacuate(Connection& connection, Supervisor& supervisor, std::vector<Member> servers,
                            Duration linger) {
  std::set<Address> leaving;
  for (const Member& server : servers) {
    supervisor.Stop(server, SIGTERM);
    CO_ASSIGN_OR_RETURN(const Address address, co_await connection.env.Resolve(connection.cluster.AddressOf(server)));
    leaving.insert(address);
  }
  for (uint64_t version = 0;;) {
    CO_ASSIGN_OR_RETURN(const lock::Listing locks,
                        co_await connection.client.cell().Watch(client::kServerLocks, version));
    CO_ASSIGN_OR_RETURN(const client::Servers live, client::ServersIn(locks));
    if (std::ranges::none_of(live, [&](const auto& entry) { return leaving.contains(entry.second.address); })) break;
    version = locks.version;
  }
  co_await connection.env.Sleep(linger);
  for (const Member& server : servers) supervisor.Stop(server, SIGKILL);
  co_return absl::OkStatus();
}

Task<absl::Status> LeaveCluster(Connection& connection, Supervisor& supervisor) {
  co_await StopEach(supervisor, {Job::kGateway});
  CO_RETURN_IF_ERROR(co_await Evacuate(connection, supervisor, Running(supervisor, Job::kTabletServer), kLinger));
  co_await StopEach(supervisor, {Job::kMaster});
  co_await StopEach(supervisor, {Job::kChunkserver});
  co_await StopEach(supervisor, {Job::kFileMaster, Job::kLock});
  co_return absl::OkStatus();
}

// A tablet's unloading is recorded in METADATA, so one server stays to serve that until the others have gone.
Task<absl::Status> WindUp(Connection& connection, Supervisor& supervisor) {
  co_await StopEach(supervisor, {Job::kGateway});
  std::vector<Member> servers = Running(supervisor, Job::kTabletServer);
  if (!servers.empty()) servers.pop_back();
  CO_RETURN_IF_ERROR(co_await Evacuate(connection, supervisor, servers, 0s));
  client::Catalog catalog(connection.client);
  CO_RETURN_IF_ERROR(co_await catalog.ForEach(client::Level::kUser, [](const client::Descriptor&) {}));
  co_await StopEach(supervisor, {Job::kMaster});
  co_return co_await Evacuate(connection, supervisor, Running(supervisor, Job::kTabletServer), 0s);
}

Task<> KillWhatIsLeft(Env& env, Supervisor& supervisor, Time deadline, Task<absl::Status> orderly) {
  (co_await WithDeadline(env, deadline, std::move(orderly))).IgnoreError();
  supervisor.KillAll();
  co_await supervisor.Stopped();
}

}  // namespace

Task<> StopMachine(Connection& connection, Supervisor& supervisor, Time deadline) {
  return KillWhatIsLeft(connection.env, supervisor, deadline, LeaveCluster(connection, supervisor));
}

Task<> StopCluster(Connection& connection, Supervisor& supervisor, Time deadline) {
  return KillWhatIsLeft(connection.env, supervisor, deadline, WindUp(connection, supervisor));
}

}  // namespace tabletop::deployment
