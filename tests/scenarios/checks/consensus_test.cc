// The checks of Paxos and of the lock cell.
#include "engine/paxos/events.h"
#include "nodes/lock/client/events.h"
#include "tests/scenarios/checks/bench.h"

namespace tabletop::checks {
namespace {

class Consensus : public Bench {
 protected:
  // Of five replicas, on machines 0 to 4.
  void FoundGroup() {
    for (paxos::Seat seat = 0; seat < 5; ++seat) {
      Emit(seat, paxos::VoterStored{"lock", seat, 5, {seat + 1}});
      Emit(seat, paxos::ReplicaRecovered{"lock", seat, {seat + 1}});
    }
  }
  void ElectAfterAMinute(paxos::Seat seat, uint64_t ballot) {
    simulator_.RunFor(1min);
    Emit(seat, paxos::LeaderElected{"lock", seat, {ballot}});
  }
};

TEST_F(Consensus, TwoEntriesInOneSlotFail) {
  Watch("paxos-agreement");
  Emit(0, paxos::SlotApplied{"lock", 7, 100});
  Emit(1, paxos::SlotApplied{"lock", 7, 100});
  Emit(1, paxos::SlotApplied{"files", 7, 200});
  EXPECT_EQ(failure(), "");
  Emit(2, paxos::SlotApplied{"lock", 7, 200});
  EXPECT_THAT(failure(), HasSubstr("machine-2:chunkserver applied an entry in slot 7 of the lock group"));
}

TEST_F(Consensus, TwoLeadersOfOneBallotFail) {
  Watch("paxos-agreement");
  ElectAfterAMinute(0, 16);
  ElectAfterAMinute(0, 16);
  EXPECT_THAT(failure(), HasSubstr("ballot 16"));
}

TEST_F(Consensus, ReplicaMayForgetOnlyUnderANewIdentity) {
  Watch("paxos-memory");
  Emit(1, paxos::SlotAcknowledged{"lock", {2}, {16}, 9});
  Emit(1, paxos::ReplicaRecovered{"lock", 1, {2}, {16}, 9});
  Emit(1, paxos::ReplicaRecovered{"lock", 1, {77}, {}, 0});
  EXPECT_EQ(failure(), "");
  Emit(1, paxos::ReplicaRecovered{"lock", 1, {2}, {16}, 8});
  EXPECT_THAT(failure(), HasSubstr("had acknowledged slot 9"));
}

TEST_F(Consensus, ElectionWithNoFaultFails) {
  Watch("elections");
  FoundGroup();
  ElectAfterAMinute(0, 16);
  EXPECT_EQ(failure(), "");
  ElectAfterAMinute(1, 33);
  EXPECT_THAT(failure(), HasSubstr("machine-0:chunkserver lost office"));
}

TEST_F(Consensus, StandingAgainstASoundLeaderFails) {
  Watch("elections");
  FoundGroup();
  Strike(0, "partition", {4});
  ElectAfterAMinute(0, 16);
  Emit(4, paxos::ElectionStarted{"lock", 4, {20}});  // On support from before that election.
  EXPECT_EQ(failure(), "");
  simulator_.RunFor(10s);
  Emit(4, paxos::ElectionStarted{"lock", 4, {36}});
  EXPECT_THAT(failure(), HasSubstr("machine-4:chunkserver stood for election"));
}

TEST_F(Consensus, LeaderThatRestartedIsOutOfOffice) {
  Watch("elections");
  FoundGroup();
  ElectAfterAMinute(0, 16);
  simulator_.RunFor(1s);
  Emit(0, paxos::ReplicaRecovered{"lock", 0, {1}});
  simulator_.RunFor(10s);
  Emit(4, paxos::ElectionStarted{"lock", 4, {36}});
  ElectAfterAMinute(4, 36);
  EXPECT_EQ(failure(), "");
}

TEST_F(Consensus, FaultOnAMinorityExcusesOneElection) {
  Watch("elections");
  FoundGroup();
  ElectAfterAMinute(0, 16);
  Strike(0, "packet-loss", {4});
  ElectAfterAMinute(4, 36);
  ElectAfterAMinute(1, 49);  // The troubled leader's loss needs no excuse.
  EXPECT_EQ(failure(), "");
  ElectAfterAMinute(2, 66);
  EXPECT_THAT(failure(), HasSubstr("machine-1:chunkserver lost office"));
}

TEST_F(Consensus, FaultOnAMajorityExcusesAnyElection) {
  Watch("elections");
  FoundGroup();
  Strike(0, "packet-loss", {2, 3, 4});
  for (uint64_t round = 1; round < 5; ++round) ElectAfterAMinute(0, 16 * round);
  EXPECT_EQ(failure(), "");
}

TEST_F(Consensus, SeatMustBeFilledAgain) {
  Watch("membership");
  FoundGroup();
  Emit(3, paxos::IdentityAbandoned{"lock", 3, {77}});
  EXPECT_THAT(Verdict(), HasSubstr("has 4 voters, and should have 5\n  machine-3:chunkserver has no vote"));
  Emit(3, paxos::VoterStored{"lock", 3, 5, {77}});
  EXPECT_EQ(Verdict(), "");
}

TEST_F(Consensus, VoteThatMovesIsCountedOnce) {
  Watch("membership");
  FoundGroup();
  Emit(5, paxos::ReplicaRecovered{"lock", 5, {77}});
  EXPECT_EQ(Verdict(), "");
  Emit(0, paxos::VoterRetired{"lock", 9, {4}, {77}});
  Emit(3, paxos::VoterStored{"lock", 3, 5, {4}});  // It has not heard.
  EXPECT_THAT(Verdict(), HasSubstr("has 4 voters"));
  Emit(5, paxos::VoterStored{"lock", 5, 5, {77}});
  EXPECT_EQ(Verdict(), "");
  Emit(0, paxos::VoterRetired{"lock", 20, {77}, {4}});
  Emit(3, paxos::VoterRetired{"lock", 9, {4}, {77}});  // Old news.
  EXPECT_EQ(Verdict(), "");
}

TEST_F(Consensus, SparesMakeNoMajority) {
  Watch("elections");
  FoundGroup();
  Emit(5, paxos::ReplicaRecovered{"lock", 5, {77}});
  Strike(0, "packet-loss", {2, 3, 4});
  for (uint64_t round = 1; round < 5; ++round) ElectAfterAMinute(0, 16 * round);
  EXPECT_EQ(failure(), "");
}

TEST_F(Consensus, LockMayBeSharedOrHandedOnButNotTakenFromASharer) {
  Watch("one-lock-holder");
  for (const uint32_t session : {1, 2, 3}) GrantLease(session, session);
  Emit(3, lock::LockAcquired{"/l", {3}, {1}});
  Emit(3, lock::LockReleased{"/l", {3}, {1}});
  for (const uint32_t session : {1, 2})
    Emit(session, lock::LockAcquired{"/l", {session}, {1}, lock::LockMode::kShared});
  Emit(1, lock::LockReleased{"/l", {1}, {1}});
  EXPECT_EQ(failure(), "");
  Emit(3, lock::LockAcquired{"/l", {3}, {1}});
  EXPECT_THAT(failure(), HasSubstr("for session 3, while session 2 had it"));
}

TEST_F(Consensus, SessionMayEndOnlyAfterItsLease) {
  Watch("one-lock-holder");
  GrantLease(1, 1, 4s);
  GrantLease(2, 2, 9s);
  simulator_.RunFor(5s);
  Emit(0, lock::SessionEnded{10, {1}, true});
  EXPECT_EQ(failure(), "");
  Emit(0, lock::SessionEnded{11, {2}, true});
  EXPECT_THAT(failure(), HasSubstr("ended session 2 and freed its locks, while machine-2:chunkserver had"));
}

TEST_F(Consensus, LeaseOfAnEndedSessionFails) {
  Watch("one-lock-holder");
  GrantLease(1, 1, 0s);
  Emit(0, lock::SessionEnded{10, {1}, true});
  GrantLease(1, 1);
  EXPECT_THAT(failure(), HasSubstr("which is not open"));
}

TEST_F(Consensus, TwoHoldersOfALockFail) {
  Watch("one-lock-holder");
  for (const uint32_t session : {1, 2}) {
    GrantLease(session, session);
    Emit(session, lock::LockAcquired{"/master", {session}});
  }
  EXPECT_THAT(failure(), HasSubstr("\"/master\" for session 2, while session 1 had it"));
}

}  // namespace
}  // namespace tabletop::checks
