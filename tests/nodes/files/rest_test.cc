// A fleet that is large enough for its quiet chunkservers to rest between polls.
#include "nodes/files/client/rest.h"

#include "faults/switchboard/switchboard.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/events.h"
#include "nodes/files/client/master_messages.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

struct RestingFleet : ::testing::Test {
  static constexpr size_t kRackSize = 32;
  static constexpr size_t kSize = 4 * 4 * kRackSize;

  RestingFleet() { bed.simulator().RunFor(1min); }
  bool Within(Duration limit, const std::function<bool()>& done) {
    return test::Eventually(bed.simulator(), done, limit);
  }

  const Settings settings{.scrub_interval = 1h};
  const Duration rest = LongestRest(kSize, settings.heartbeat);
  Testbed bed{settings, {4, 4, kRackSize}};
  const test::EventLog<ChunkserverDead> deaths{bed.simulator()};
};

TEST_F(RestingFleet, TakesNoMorePollsThanASmallOneAndNobodySaysHello) {
  int polls = 0;
  int hellos = 0;
  bed.simulator().network().filters().Add([&](sim::Transit& transit) {
    polls += Asks<Poll>(transit);
    hellos += Asks<Hello>(transit);
  });
  bed.simulator().RunFor(50 * settings.heartbeat);
  EXPECT_NEAR(polls, 50 * 64, 300);
  EXPECT_EQ(hellos, 0);
}

TEST_F(RestingFleet, LossOfARackIsNoticedAlmostAtOnce) {
  for (const sim::MachineIndex index : bed.simulator().topology().MachinesInRack(5)) bed.machine(index).PowerOff();
  EXPECT_TRUE(Within(settings.chunkserver_timeout + 3 * settings.heartbeat,
                     [&] { return deaths.entries().size() == kRackSize; }));
}

TEST_F(RestingFleet, OneThatIsCutOffIsMissedWithinARestAndFoundAgain) {
  const test::EventLog<ChunkserverBack> returns(bed.simulator());
  const sim::FilterId cut = test::Isolate(bed.simulator(), {7});
  EXPECT_TRUE(Within(rest + settings.chunkserver_timeout + 3 * settings.heartbeat,
                     [&] { return deaths.entries().size() == 1; }));
  bed.simulator().RunFor(5min);
  bed.simulator().network().filters().Remove(cut);
  EXPECT_TRUE(Within(3 * settings.heartbeat, [&] { return returns.entries().size() == 1; }));
}

TEST_F(RestingFleet, DamageThatAReadFindsIsReportedWithoutWaitingOutTheRest) {
  for (const std::string path : {"a", "b", "c", "d", "e"}) {
    const ChunkId chunk = bed.Write(path, Noise(1000));
    bed.simulator().RunFor(2 * settings.heartbeat);
    const sim::MachineIndex holder = bed.HoldersOf(chunk).front();
    bed.Rot(holder, chunk);
    Testbed::User& neighbour = bed.AddUser(bed.machine(holder).location());
    const auto reader = test::Await(neighbour.process, neighbour.client.Open(path)).value();
    EXPECT_TRUE(test::Await(neighbour.process, reader->Read(0, 1000)).value() == Noise(1000));
    bed.simulator().RunFor(3 * settings.heartbeat + 1s);
    EXPECT_EQ(bed.HoldersOf(chunk).size(), kCopies) << path;
  }
}

TEST_F(RestingFleet, NewChunksAreSpreadAndRemovedOnesGoWithinAHeartbeat) {
  bed.WriteMany(20);
  EXPECT_TRUE(bed.Heals(3, 0s));
  bed.simulator().RunFor(2 * settings.heartbeat);
  EXPECT_OK(bed.Run(bed.client().Remove({"file-0", "file-1"})));
  EXPECT_TRUE(bed.Heals(3, 2 * settings.heartbeat));
}

TEST(SmallFleet, RestsWhenNudged) {
  const faults::Switchboard switchboard(1, "", {{"files.rest-in-small-fleet", 1}});
  const Settings settings;
  int polls = 0;
  Testbed bed(settings, {3, 1, 2});
  bed.simulator().RunFor(1min);
  bed.simulator().network().filters().Add([&](sim::Transit& transit) { polls += Asks<Poll>(transit); });
  bed.simulator().RunFor(60 * settings.heartbeat);
  EXPECT_NEAR(polls, 6 * 60 / 3.0, 40);
}

}  // namespace
}  // namespace tabletop::files
