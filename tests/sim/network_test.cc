#include "sim/network.h"

#include <gmock/gmock.h>

#include "tests/sim/programs.h"
#include "tests/support/simulation.h"

namespace tabletop::sim {
namespace {

class NetworkTest : public ::testing::Test {
 protected:
  NetworkTest() {
    for (MachineIndex machine = 0; machine < 4; ++machine) simulator_.AddProcess(machine, "listener", Listen);
    simulator_.RunFor(1s);
  }

  Process& At(MachineIndex machine) { return *simulator_.FindProcess(NameOf(machine, "listener")); }
  void Send(MachineIndex from, MachineIndex to, std::string text) {
    At(from).env().Send(At(to).address(), std::move(text));
  }
  // From now until the last arrival of what is in flight.
  Duration Drain() {
    const Time start = simulator_.Now();
    simulator_.RunFor(10s);
    return said_.entries().back().time - start;
  }

  Simulator simulator_{1, {1, 2, 2}, {.link_bandwidth = kMiB, .jitter = 0}};
  test::EventLog<Said> said_{simulator_};
};

TEST_F(NetworkTest, LatencyGrowsWithDistance) {
  Send(0, 0, "");
  EXPECT_EQ(Drain(), 10us);
  Send(0, 1, "");
  EXPECT_EQ(Drain(), 50us);
  Send(0, 2, "");
  EXPECT_EQ(Drain(), 100us);
  test::AddClient(simulator_).env().Send(At(0).address(), "");
  EXPECT_EQ(Drain(), 150us);
}

TEST_F(NetworkTest, MessagesShareTheBandwidthAtEitherEnd) {
  const std::string second_long(kMiB, 'x');
  Send(0, 1, second_long);
  Send(2, 3, second_long);
  EXPECT_EQ(Drain(), 1s + 50us);
  Send(0, 2, second_long);
  Send(0, 3, second_long);
  EXPECT_EQ(Drain(), 2s + 100us);
  Send(2, 0, second_long);
  Send(3, 0, second_long);
  EXPECT_EQ(Drain(), 2s + 100us);
}

TEST_F(NetworkTest, AMessageOutlivesItsSenderButNotItsReceiver) {
  Send(0, 1, "last words");
  Send(2, 3, "too late");
  At(2).env().Send(MakeAddress(99, 1), "to nobody");
  simulator_.machine(0).PowerOff();
  At(3).Kill();
  Drain();
  ASSERT_EQ(said_.entries().size(), 1);
  EXPECT_EQ(said_.entries()[0].event.text, "last words");
  EXPECT_EQ(simulator_.counters().messages, 1);
}

TEST_F(NetworkTest, FiltersComposeAndAreRemovedOneByOne) {
  Filters<Transit>& filters = simulator_.network().filters();
  const FilterId delay = filters.Add([](Transit& transit) { transit.delay += 1s; });
  filters.Add([](Transit& transit) { transit.repeat_after = 2s; });
  Send(0, 1, "");
  EXPECT_EQ(Drain(), 3s + 50us);
  filters.Remove(delay);
  Send(0, 1, "");
  EXPECT_EQ(Drain(), 2s + 50us);
  EXPECT_EQ(said_.entries().size(), 4);
}

TEST_F(NetworkTest, ResolvesOnlyNamesThatExist) {
  ASSERT_OK_AND_ASSIGN(const Address found, test::Await(At(0), At(0).env().Resolve("machine-2:listener")));
  EXPECT_EQ(found, At(2).address());
  for (const char* name : {"machine-2:nobody", "machine-9:listener", "machine-2", ""}) {
    EXPECT_CODE(kUnavailable, test::Await(At(0), At(0).env().Resolve(name)));
  }
}

TEST(Network, JitterReordersMessagesOnOneLink) {
  Simulator simulator(1, {1, 1, 2});
  const test::EventLog<Said> said(simulator);
  const Address listener = simulator.AddProcess(0, "listener", Listen).address();
  Env& sender = simulator.AddProcess(1, "sender", nullptr).env();
  for (char letter = 'a'; letter <= 'z'; ++letter, simulator.RunFor(1us)) sender.Send(listener, {letter});
  simulator.RunFor(1s);
  EXPECT_EQ(said.entries().size(), 26);
  EXPECT_FALSE(std::ranges::is_sorted(said.entries(), {}, [](const auto& entry) { return entry.event.text; }));
}

}  // namespace
}  // namespace tabletop::sim
