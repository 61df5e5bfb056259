#include <gmock/gmock.h>

#include "tests/engine/paxos/simulated_group.h"

namespace tabletop::paxos {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Settings kImpatient{.log_size = 4 * kKiB, .replace_after = 5s};

// Gives whether the vote of the machine moved in time.
bool KillAndAwaitMove(SimulatedGroup& group, Seat seat, Duration limit) {
  group.machine(seat).PowerOff();
  const auto moved = [&] { return !group.voters().contains(seat) && group.voters().size() == SimulatedGroup::kSeats; };
  return test::Eventually(group.simulator(), moved, limit);
}

// The five founders die one after another, and five spares take over.
void MoveEveryFounder(SimulatedGroup& group) {
  group.StartLoad(50ms);
  for (Seat seat = 0; seat < 5; ++seat) ASSERT_TRUE(KillAndAwaitMove(group, seat, 20s)) << seat;
  group.Settle();
}

TEST(Spares, WaitQuietlyUntilAVoterHasBeenSilentForAMinute) {
  SimulatedGroup group(1, {}, {0, 1, 2, 3, 4, 5, 6});
  const uint64_t before = group.simulator().counters().messages;
  group.simulator().RunFor(5min);
  EXPECT_LE((group.simulator().counters().messages - before) / 300, 21);
  EXPECT_EQ(group.Count("paxos.membership-changed"), 0);

  const Seat victim = (group.AwaitLeader() + 1) % 5;
  group.StartLoad(200ms);
  EXPECT_FALSE(KillAndAwaitMove(group, victim, 1min));
  EXPECT_TRUE(KillAndAwaitMove(group, victim, 10s));
  group.machine(victim).PowerOn();
  group.simulator().RunFor(1min);
  group.Settle();
  EXPECT_FALSE(group.voters().contains(victim)) << "it comes back as a spare";
  EXPECT_EQ(group.Count("paxos.leader-elected"), 1);
}

TEST(Spares, KeepTheVotersSpreadOverPdus) {
  SimulatedGroup group(1, kImpatient, {0, 0, 1, 1, 2, 1, 2});
  group.Write();
  ASSERT_TRUE(KillAndAwaitMove(group, 0, 20s));
  EXPECT_THAT(group.voters(), ElementsAre(1, 2, 3, 4, 6));

  EXPECT_FALSE(KillAndAwaitMove(group, 1, 20s)) << "the only spare would put three on one PDU";
  ASSERT_TRUE(KillAndAwaitMove(group, 1, 20s));
  group.machine(0).PowerOn();
  ASSERT_TRUE(test::Eventually(group.simulator(), [&] { return group.voters().contains(0); }, 30s));
  group.Settle();
  EXPECT_TRUE(group.voters().contains(4) && group.voters().contains(6)) << "PDU 1 gives up its third";
}

TEST(Spares, TakeOverFromEveryFounderUnknownToTheClientAndToEachOther) {
  SimulatedGroup group(1, kImpatient, {0, 1, 2, 3, 4, 0, 1, 2, 3, 4});
  group.SetClientNames({0, 1, 2, 3, 4});
  MoveEveryFounder(group);
  for (Seat seat = 5; seat < 10; ++seat) {
    group.SetPeers(seat, {0, 1, 2, 3, 4});
    group.process(seat).Kill();
  }
  group.Settle();
}

TEST(Spares, FoundersThatComeBackFormNoSecondGroupAndRedirectToTheLeader) {
  SimulatedGroup group(1, kImpatient, {0, 1, 2, 3, 4, 0, 1, 2, 3, 4});
  MoveEveryFounder(group);
  const int64_t elections = group.Count("paxos.leader-elected");
  const sim::FilterId apart = test::Isolate(group.simulator(), {0, 1, 2, 3, 4});
  for (Seat seat = 0; seat < 5; ++seat) group.machine(seat).PowerOn();
  group.simulator().RunFor(20s);
  group.simulator().network().filters().Remove(apart);
  group.SetClientNames({0});
  group.Settle();
  EXPECT_EQ(group.Count("paxos.leader-elected"), elections);
}

TEST(Spares, OneThatKnowsOnlyAFollowerIsStillCalledOn) {
  SimulatedGroup group(1, kImpatient, {0, 1, 2, 3, 4, 5});
  const Seat leader = group.AwaitLeader();
  group.SetPeers(5, {(leader + 1) % 5});
  group.process(5).Kill();
  group.simulator().RunFor(20s);
  EXPECT_TRUE(KillAndAwaitMove(group, (leader + 2) % 5, 20s));
}

TEST(Offline, InspectTellsAnIntactStateFromADamagedOrMissingOne) {
  SimulatedGroup group(1);
  for (int writes = 0; writes < 3; ++writes) group.Write();
  group.simulator().RunFor(1s);
  ASSERT_OK_AND_ASSIGN(const StoredState state, group.RunOffline(0, Inspect));
  EXPECT_TRUE(state.voter);
  EXPECT_EQ(state.voters.size(), 5);
  EXPECT_GE(state.last.slot, 5);
  EXPECT_THAT(DescribeRisk(state), HasSubstr("ends at slot " + std::to_string(state.last.slot)));

  Random random(1);
  group.Corrupt(1, "words.log", random);
  group.machine(1).PowerOff();
  group.machine(1).PowerOn();
  EXPECT_CODE(kDataLoss, group.RunOffline(1, Inspect));
  group.WipeDisk(2);
  EXPECT_CODE(kNotFound, group.RunOffline(2, ForceSoleVoter));
}

TEST(Offline, ForcedSurvivorKeepsItsLogAndGrowsBackToFive) {
  SimulatedGroup group(1, kImpatient);
  for (int writes = 0; writes < 50; ++writes) group.Write();
  group.simulator().RunFor(1s);
  for (Seat seat = 0; seat < 3; ++seat) group.WipeDisk(seat);
  group.simulator().RunFor(5s);
  ASSERT_OK_AND_ASSIGN(const StoredState kept, group.RunOffline(3, ForceSoleVoter));
  group.ForgetAfter(50, kept.last.slot);
  group.Settle();
  EXPECT_EQ(group.Call({}).value().length, 51);
}

TEST(Offline, OldMajorityThatComesBackJoinsTheForcedGroup) {
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    SimulatedGroup group(seed, kImpatient);
    group.Write();
    group.simulator().RunFor(1s);
    group.machine(4).PowerOff();
    for (int writes = 0; writes < 20; ++writes) group.Write();
    for (Seat seat = 0; seat < 4; ++seat) group.machine(seat).PowerOff();

    group.machine(4).PowerOn();
    ASSERT_OK_AND_ASSIGN(const StoredState kept, group.RunOffline(4, ForceSoleVoter));
    group.ForgetAfter(1, kept.last.slot);
    EXPECT_LT(group.Write(), 10s);
    const int64_t elections = group.Count("paxos.leader-elected");
    for (Seat seat = 0; seat < 4; ++seat) group.machine(seat).PowerOn();
    group.Settle();
    EXPECT_EQ(group.Call({}).value().length, 3);
    EXPECT_EQ(group.Count("paxos.leader-elected"), elections);
  }
}

TEST(Offline, OldGroupThatCameBackOutOfReachEndsOnceItCanBeReached) {
  SimulatedGroup group(1, kImpatient, {0, 1, 2, 3, 4, 5});
  group.Write();
  group.simulator().RunFor(1s);
  ASSERT_TRUE(KillAndAwaitMove(group, 4, 20s));
  const sim::FilterId apart = test::Isolate(group.simulator(), {4});
  group.machine(4).PowerOn();
  ASSERT_OK_AND_ASSIGN(const StoredState kept, group.RunOffline(4, ForceSoleVoter));
  group.ForgetAfter(1, kept.last.slot);
  group.simulator().RunFor(20s);

  const int64_t abandoned = group.Count("paxos.identity-abandoned");
  group.simulator().network().filters().Remove(apart);
  group.simulator().RunFor(10s);
  EXPECT_GE(group.Count("paxos.identity-abandoned"), abandoned + 5);
  group.Settle();
}

}  // namespace
}  // namespace tabletop::paxos
