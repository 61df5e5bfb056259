// The code that the simulator tests, on real sockets and files.
#include <algorithm>
#include <array>

#include "engine/paxos/events.h"
#include "nodes/lock/client/session.h"
#include "nodes/lock/server/server.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

constexpr rpc::ClusterId kCellCluster{1};
// Long enough for a busy machine.
const lock::Settings kPatientCell{.session_lease = 1min, .lock_call_timeout = 1min};

Task<> RunLockReplica(Env& env, std::vector<std::string> names, paxos::Seat seat) {
  CO_ASSERT_OK(co_await lock::Format(env, kCellCluster, names, seat));
  rpc::Endpoint endpoint(env, kCellCluster);
  co_await lock::RunServer(endpoint, names, seat, kPatientCell, {});
}

bool HasLed(const RealProcess& replica) {
  return replica.ReadLog().find(paxos::LeaderElected::kName) != std::string::npos;
}

TEST(Linux, LockCellKeepsLocksAndFilesWhenItsLeaderStops) {
  std::vector<std::string> names;
  std::array<RealProcess, 3> replicas{RealProcess(), RealProcess(), RealProcess()};
  names.reserve(replicas.size());
  for (const RealProcess& replica : replicas) names.push_back(replica.name());
  for (paxos::Seat seat = 0; seat < replicas.size(); ++seat) {
    replicas[seat].Start([&names, seat](Env& env) { return RunLockReplica(env, names, seat); });
  }

  RealProcess user;
  EXPECT_OK(user.Run([&](Env& env) -> Task<> {
    rpc::Endpoint endpoint(env, kCellCluster);
    lock::Client cell(endpoint, names, kPatientCell);
    const std::unique_ptr<lock::Session> session = co_await lock::Session::Open(cell);
    CO_ASSERT_OK(co_await session->Acquire("/master", "me"));
    CO_ASSERT_OK_AND_ASSIGN(const uint64_t generation, co_await cell.Write("/root", "one", 0));

    std::ranges::find_if(replicas, HasLed)->Stop();
    EXPECT_OK(co_await cell.Write("/root", "two", generation));
    EXPECT_EQ((co_await cell.Read("/master")).value().holder, session->id());
  }));
  EXPECT_GE(std::ranges::count_if(replicas, HasLed), 2);
  for (RealProcess& replica : replicas) replica.Stop();
}

}  // namespace
}  // namespace tabletop::test
