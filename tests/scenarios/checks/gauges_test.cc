#include "scenarios/checks/gauges.h"

#include "engine/paxos/events.h"
#include "nodes/files/client/events.h"
#include "tests/scenarios/checks/bench.h"

namespace tabletop::checks {
namespace {

class Gauged : public Bench {
 protected:
  Gauged() { Watch("answers"); }

  double Figure(std::string_view name) const {
    const std::vector<FigureMeasured> figures = gauges_.Read();
    return std::ranges::find(figures, name, &FigureMeasured::figure)->value;
  }
  void Write(Duration latency) { Perform({.kind = history::Kind::kWrite, .outcome = history::Outcome::kOk}, latency); }
};

TEST_F(Gauged, FailOverLastsFromTheStrikeUntilAWriteUnderTheNewLeader) {
  Emit(0, paxos::LeaderElected{"lock"});
  Strike(0, "power-loss", {0});
  Write(1ms);  // Its reply was on the way.
  simulator_.RunFor(700ms);
  Emit(1, paxos::LeaderElected{"lock"});
  Write(299ms);
  Write(5s);
  EXPECT_NEAR(Figure("failover"), 1, 0.02);
}

TEST_F(Gauged, SessionIsLostOnlyIfNoFaultTouchedItsOwner) {
  for (const uint32_t session : {1, 2, 3}) GrantLease(session, session);
  Strike(0, "partition", {1});
  Node(2).Kill();
  for (const uint32_t session : {1, 2, 3, 3}) Emit(0, lock::SessionEnded{10, {session}, true});
  EXPECT_EQ(Figure("sessions"), 3);
  EXPECT_EQ(Figure("sessions_lost"), 1);
}

TEST_F(Gauged, RepairIsOutOfTurnWhileAChunkWithOneCopyWaits) {
  for (const uint64_t chunk : {1, 2, 3}) {
    AddFile("/" + std::to_string(chunk), chunk, 4);
    for (const sim::MachineIndex machine : {0U, chunk == 2 ? 2U : 3U, 4U}) StoreReplica(machine, chunk, "abcd");
  }
  for (const sim::MachineIndex machine : {0, 2}) Emit(5, files::ChunkserverDead{Node(machine).address()});
  for (const uint64_t chunk : {1, 2, 3}) Emit(5, files::RepairStarted{{chunk}});
  EXPECT_EQ(Figure("endangered"), 1);
  EXPECT_EQ(Figure("repairs_out_of_turn"), 1);
}

TEST_F(Gauged, OnlyOperationsThatStartDuringRepairShowItsSlowdown) {
  Write(10ms);
  Strike(0, "power-loss", {0});
  Write(5s);
  Emit(5, files::RepairStarted{{1}});
  Write(20ms);
  simulator_.RunFor(5s);
  Write(5s);
  EXPECT_NEAR(Figure("repair_slowdown"), 2, 0.05);
}

}  // namespace
}  // namespace tabletop::checks
