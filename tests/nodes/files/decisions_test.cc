// The parts that need no cluster: placement, diagnosis, receipts and the stored formats.
#include <gtest/gtest.h>

#include "nodes/files/chunkserver/identity.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/master/diagnosis.h"
#include "nodes/files/master/namespace.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

using Need = Diagnosis::Need;
using enum Fitness;

std::vector<Server> ServersIn(const sim::Topology& topology) {
  std::vector<Server> servers;
  servers.reserve(topology.machines());
  for (uint32_t index = 0; index < topology.machines(); ++index) {
    servers.push_back({MakeAddress(index + 1, 1), topology.LocationOf(index)});
  }
  return servers;
}

Pick AtRandom(Random& random) {
  return [&random](Servers servers) { return random.Pick(servers); };
}

TEST(Placement, NoThreeServersAreSpreadWiderThanItsChoice) {
  const Placement placement("pdus");
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Server> servers = ServersIn({3, 2, 3});
    random.Shuffle(servers);
    servers.resize(random.Between(3, 6));
    const std::vector<Server> chosen = placement.Choose(servers, kCopies, AtRandom(random));
    ASSERT_EQ(placement.SpreadOf(chosen).machines, kCopies);
    for (int rival = 0; rival < 20; ++rival) {
      random.Shuffle(servers);
      ASSERT_GE(placement.SpreadOf(chosen), placement.SpreadOf(Servers(servers).first(kCopies)));
    }
  }
}

TEST(Placement, TwoRacksUsesExactlyTwoAndIgnoresPower) {
  Random random(1);
  int on_one_pdu = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Spread spread =
        Placement("pdus").SpreadOf(Placement("two-racks").Choose(ServersIn({3, 2, 3}), kCopies, AtRandom(random)));
    ASSERT_EQ(spread.racks, 2);
    ASSERT_EQ(spread.machines, 3);
    on_one_pdu += spread.pdus == 1;
  }
  EXPECT_GT(on_one_pdu, 0);
}

TEST(Placement, SharesChunksEvenly) {
  Random random(1);
  std::vector<int> chunks(12);
  for (int trial = 0; trial < 1000; ++trial) {
    for (const Server& server : Placement("pdus").Choose(ServersIn({3, 2, 2}), kCopies, AtRandom(random)))
      ++chunks[server.location.machine];
  }
  for (const int count : chunks) EXPECT_NEAR(count, 250, 50);
}

TEST(Placement, SuspectsAreLeftOutWhileThreeRemain) {
  const std::vector<Server> servers = ServersIn({1, 1, 4});
  const std::vector<Server> left = WithoutSuspects(servers, std::vector{servers[0].address, servers[1].address});
  EXPECT_EQ(left.size(), kCopies);
  EXPECT_FALSE(Includes(left, servers[1].address));
}

// Machines 0 and 1 are on the first PDU, 2 and 3 on the second, 4 and 5 on the third.
class DiagnosisTest : public ::testing::Test {
 protected:
  std::vector<Holder> On(const std::map<int, Fitness>& machines) const {
    std::vector<Holder> holders;
    holders.reserve(machines.size());
    for (const auto& [machine, fitness] : machines) holders.push_back({prospects_.servers()[machine], fitness});
    return holders;
  }
  std::pair<Need, bool> Sealed(const std::map<int, Fitness>& machines) const {
    const Diagnosis diagnosis = DiagnoseSealed(placement_, On(machines), wanted_, prospects_);
    return {diagnosis.need, diagnosis.can_wait};
  }
  Need Open(const std::map<int, Fitness>& machines) const {
    return DiagnoseOpen(placement_, On(machines), wanted_, prospects_).need;
  }

  const Placement placement_{"pdus"};
  const Prospects prospects_{placement_, ServersIn({3, 2, 1})};
  size_t wanted_ = kCopies;
  Random random_{1};
};

TEST_F(DiagnosisTest, OnlyAChunkWithTwoCopiesWaitsForAnAbsentOne) {
  EXPECT_EQ(Sealed({{0, kHealthy}, {2, kHealthy}, {4, kAway}}), std::pair(Need::kCopy, true));
  EXPECT_EQ(Sealed({{0, kHealthy}, {2, kAway}, {4, kAway}}), std::pair(Need::kCopy, false));
  EXPECT_EQ(Sealed({{0, kHealthy}, {2, kHealthy}, {4, kStale}}), std::pair(Need::kCopy, false));
  EXPECT_EQ(Sealed({{0, kHealthy}, {2, kHealthy}, {4, kLeaving}}), std::pair(Need::kCopy, false));
}

TEST_F(DiagnosisTest, NothingIsTrimmedUntilThreeAreHealthyAndSpread) {
  EXPECT_EQ(Sealed({{0, kStale}, {2, kStale}, {4, kStale}}).first, Need::kNothing);
  EXPECT_EQ(Sealed({{0, kHealthy}, {1, kHealthy}, {2, kHealthy}, {3, kHealthy}}).first, Need::kCopy);
  EXPECT_EQ(Sealed({{0, kHealthy}, {1, kStale}, {2, kHealthy}, {4, kHealthy}}).first, Need::kTrim);
  EXPECT_EQ(Sealed({{0, kHealthy}, {1, kAway}, {2, kHealthy}, {4, kHealthy}}).first, Need::kNothing);
}

TEST_F(DiagnosisTest, EachChunkIsHeldToItsOwnCount) {
  wanted_ = 1;
  EXPECT_EQ(Sealed({{0, kHealthy}}).first, Need::kNothing);
  EXPECT_EQ(Sealed({{0, kHealthy}, {2, kHealthy}}).first, Need::kTrim);
  EXPECT_EQ(Open({{0, kHealthy}, {2, kHealthy}, {4, kHealthy}}), Need::kNothing);
  wanted_ = 5;
  EXPECT_EQ(Sealed({{0, kHealthy}, {2, kHealthy}, {4, kHealthy}}).first, Need::kCopy);
  EXPECT_EQ(Open({{0, kHealthy}, {2, kHealthy}, {4, kHealthy}}), Need::kSeal);
}

TEST_F(DiagnosisTest, AnOpenChunkIsSealedWhenItsChainIsWeak) {
  EXPECT_EQ(Open({{0, kHealthy}, {2, kHealthy}, {4, kHealthy}}), Need::kNothing);
  EXPECT_EQ(Open({{0, kHealthy}, {2, kHealthy}, {4, kAway}}), Need::kSeal);
  EXPECT_EQ(Open({{0, kHealthy}, {2, kHealthy}, {4, kLeaving}}), Need::kSeal);
  EXPECT_EQ(Open({{0, kHealthy}, {1, kHealthy}, {4, kHealthy}}), Need::kSeal);
  EXPECT_EQ(Open({{0, kHealthy}, {2, kAway}, {4, kAway}}), Need::kNothing);
}

TEST_F(DiagnosisTest, DepartingReplicasDoNotCountTowardsSpread) {
  const std::vector<Holder> holders = On({{0, kHealthy}, {2, kHealthy}, {4, kLeaving}});
  std::vector<Server> candidates = prospects_.servers();
  candidates.erase(candidates.begin() + 4);
  for (int trial = 0; trial < 20; ++trial) {
    EXPECT_EQ(
        ChooseTarget(placement_, holders, wanted_, candidates, AtRandom(random_)).value_or(Server{}).location.machine,
        5);
  }
}

TEST_F(DiagnosisTest, NoFourthCopyIsMadeThatWouldNotWidenTheSpread) {
  const std::vector<Holder> holders = On({{0, kHealthy}, {1, kHealthy}, {2, kHealthy}});
  EXPECT_FALSE(ChooseTarget(placement_, holders, wanted_, Servers(prospects_.servers()).first(4), AtRandom(random_)));
}

// A replica's file after three appends of 100 bytes, which take a sector each.
std::string ThreeAppends(ChunkId chunk) {
  RecordIndex index{.version = kFirstVersion};
  std::string file;
  for (int append = 0; append < 3; ++append) {
    file.resize(index.end.position());
    file += EncodeRecords(chunk, Noise(100, append), index.end.offset, index);
  }
  return file;
}

TEST(ReplicaFormat, DamageBelowTheMarkIsCorruptionAndATornTailIsNot) {
  std::string torn = ThreeAppends({1});
  torn.back() ^= 1;
  EXPECT_EQ(DecodeRecords({1}, torn), Noise(100, 0) + Noise(100, 1));
  EXPECT_FALSE(ScanReplica({1}, torn).corrupt());

  std::string rotten = ThreeAppends({1});
  rotten[kSectorSize + 50] ^= 1;
  EXPECT_EQ(DecodeRecords({1}, rotten), Noise(100, 0));
  EXPECT_TRUE(ScanReplica({1}, rotten).corrupt());
}

TEST(ReplicaFormat, TheIndexFindsEveryByteHoweverTheFileWasWrittenAndScanned) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    RecordIndex written{.version = kFirstVersion};
    std::string file;
    std::string bytes;
    for (int append = 0; append < 8; ++append) {
      const std::string more = Noise(random.Chance(0.5) ? kFullPayload : random.Between(1, 20'000), append);
      file.resize(written.end.position());
      file += EncodeRecords({1}, more, bytes.size(), written);
      bytes += more;
    }
    ReplicaScan scan;
    while (scan.position() + 10 * kKiB < file.size())
      scan.Continue({1}, file.substr(scan.position(), 10 * kKiB), false);
    scan.Continue({1}, file.substr(scan.position()), true);
    ASSERT_EQ(scan.index.contents().length, bytes.size());
    ASSERT_EQ(GlanceAtReplica({1}, file, 0), scan.index.contents());
    for (int read = 0; read < 20; ++read) {
      const ByteCount offset = random.Below(bytes.size());
      const RecordPlace first = scan.index.RecordWith(offset);
      const ByteCount span = scan.index.EndOfRecordWith(offset) - first.position();
      ASSERT_LE(span, kFullRecordSize);
      ASSERT_EQ(DecodeRecords({1}, file.substr(first.position(), span), first).at(offset - first.offset),
                bytes[offset]);
    }
  }
}

TEST(StoredFormats, ANewerOneIsRefused) {
  sim::Simulator simulator(1, {1, 1, 1});
  Namespace names(test::AddClient(simulator).env());
  EXPECT_OK(names.Restore(names.Snapshot()));
  EXPECT_CODE(kFailedPrecondition, names.Restore(Encode(Envelope{kMasterFormat + 1})));
  EXPECT_EQ(FindIdentity({1}, {IdentityName({1}, {2})}).value(), DiskId{2});
  EXPECT_CODE(kFailedPrecondition, FindIdentity({1}, {"disk-v2-1-2"}));
}

TEST(Receipts, AnEditThatMayHaveBeenForgottenIsNeverMadeAgain) {
  Receipts receipts;
  const Ticket first{{{1}, 5}, {0}};
  EXPECT_FALSE(receipts.Find(first));
  receipts.Keep(first, {1}, {absl::StatusCode::kNotFound});
  EXPECT_EQ(receipts.Find(first).value_or(Packed{}).code, absl::StatusCode::kNotFound);
  EXPECT_EQ(receipts.Find({{{1}, 4}}).value_or(Packed{}).code, absl::StatusCode::kAborted);
  EXPECT_FALSE(receipts.Find({{{1}, 6}}));
  for (uint64_t lane = 2; lane <= Receipts::kMaxLanes + 1; ++lane) receipts.Keep({{{lane}, 1}}, {lane}, {});
  EXPECT_EQ(receipts.Find(first).value_or(Packed{}).code, absl::StatusCode::kAborted);
  EXPECT_FALSE(receipts.Find({{{1}, 6}, {1}}));
}

TEST(ReplicaFormat, ARecordIsWorthlessAnywhereElse) {
  EXPECT_EQ(DecodeRecords({2}, ThreeAppends({1})), "");
  EXPECT_EQ(ScanReplica({1}, ThreeAppends({1}).substr(kSectorSize)).durable, 0);
}

}  // namespace
}  // namespace tabletop::files
