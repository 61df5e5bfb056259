#include <fmt/core.h>
#include <gmock/gmock.h>

#include "nodes/client/events.h"
#include "nodes/replication/events.h"
#include "nodes/replication/ferry.h"
#include "nodes/replication/progress.h"
#include "scenarios/runner/ferries.h"
#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {
namespace {

TEST(Frontier, AgreesWithATimeForEachRow) {
  Random random(1);
  const auto key = [](int64_t row) { return row == 0 || row == 10 ? "" : std::to_string(row); };
  for (int round = 0; round < 200; ++round) {
    client::Frontier frontier;
    std::array<uint64_t, 10> times{};
    for (int step = 0; step < 8; ++step) {
      const int64_t first = random.Between(0, 9);
      const int64_t end = random.Between(first + 1, 10);
      const KeyRange range{key(first), key(end)};
      const auto least = std::min_element(times.begin() + first, times.begin() + end);
      ASSERT_EQ(frontier.Least(range), *least);
      ASSERT_EQ(frontier.FirstLeast(range), key(least - times.begin()));
      const uint64_t time = random.Below(6);
      frontier.Raise(range, time);
      for (int64_t row = 0; row < 10; ++row) {
        const bool within = row >= first && row < end;
        if (within) times[row] = std::max(times[row], time);
        ASSERT_EQ(frontier.At(key(row)), times[row]);
        ASSERT_EQ(frontier.Within(range).At(key(row)), within ? times[row] : 0);
      }
    }
  }
}

class Replication : public testing::Test {
 protected:
  explicit Replication(const roles::Settings& east = {}) : east_(east) {
    EXPECT_OK(east_.Create(Cluster::kTable, {"g"}));
    EXPECT_OK(west_.Create(Cluster::kTable, {"c", "p"}));
    ferries_.emplace(std::array{&east_.simulator(), &west_.simulator()}, std::array{&east_.config(), &west_.config()},
                     40ms);
  }

  // The west runs by itself for as long as the call takes.
  auto West(auto method, auto... arguments) {
    auto result = std::invoke(method, west_, std::move(arguments)...);
    ferries_->link().Realign();
    return result;
  }
  std::vector<std::string> WestKeys() { return West(&Cluster::Keys, KeyRange{}, 0); }
  absl::Status AlterWest(client::Alteration alteration) {
    return West(&Cluster::Alter, std::vector{std::move(alteration)});
  }

  void Pair(Duration retention = 24h, std::string_view cluster = runner::Ferries::kPeer) {
    link_ = link_.Next();
    client::Peer peer{link_, std::string(cluster), true, retention};
    EXPECT_OK(east_.Alter({client::SetPeer{peer}}));
    peer.wins_ties = false;
    EXPECT_OK(AlterWest(client::SetPeer{peer}));
  }

  void Cut() {
    cut_ = east_.simulator().network().filters().Add([](sim::Transit& transit) {
      transit.dropped |= transit.from.machine().name() == "link" || transit.to.machine().name() == "link";
    });
  }
  void Mend() { east_.simulator().network().filters().Remove(cut_); }
  void Pass(Duration duration) { east_.simulator().RunFor(duration); }

  replication::Progress Progress() {
    return Await(east_.process(), replication::Measure(east_.client(), "t", link_, east_.Deadline())).value();
  }
  // Whether a token that is made now passes within two minutes.
  bool CatchesUp() {
    const uint64_t mark =
        Await(east_.process(), replication::Mark(east_.client(), "t", link_, east_.Deadline())).value();
    for (int left = 480; left > 0 && !Progress().Passed(mark); --left) Pass(250ms);
    return Progress().Passed(mark);
  }

  ByteCount EastBytes() {
    return Await(east_.process(), east_.client().SampleKeys("t", east_.Deadline())).value().back().offset;
  }

  static RowChange Deletion(std::string row) { return {.row = std::move(row), .mutations = {DeleteRow{}}}; }

  Cluster east_;
  Cluster west_;
  std::optional<runner::Ferries> ferries_;
  client::LinkId link_;
  sim::FilterId cut_;
};

TEST_F(Replication, RowsFromBeforeItBeganGoBothWaysAndTheLaterWriteWins) {
  ASSERT_OK(east_.Put("a", "east"));
  ASSERT_OK(east_.Put("m", "earlier"));
  ASSERT_OK(east_.Compact());
  Pass(5s);
  ASSERT_OK(West(&Cluster::Put, "m", "later"));
  ASSERT_OK(West(&Cluster::Put, "z", "west"));
  Pair();
  ASSERT_TRUE(CatchesUp());
  EXPECT_THAT(east_.Keys(), testing::ElementsAre("a", "m", "z"));
  EXPECT_EQ(WestKeys(), east_.Keys());
  EXPECT_EQ(east_.Get("m"), "later");
  EXPECT_EQ(West(&Cluster::Get, "m"), "later");
}

TEST_F(Replication, ATombstoneOutlivesCompactionsUntilItHasMetThePeersEarlierWrite) {
  Pair();
  ASSERT_TRUE(CatchesUp());
  Cut();
  ASSERT_OK(West(&Cluster::Put, "a", "unseen"));
  Pass(5s);
  ASSERT_OK(east_.Mutate(Deletion("a")));
  ASSERT_OK(east_.Compact());
  EXPECT_FALSE(CatchesUp());
  EXPECT_GT(Progress().lag, 2min);
  EXPECT_GT(EastBytes(), 0);

  Mend();
  ASSERT_TRUE(CatchesUp());
  EXPECT_EQ(east_.Get("a"), "absent");
  EXPECT_EQ(West(&Cluster::Get, "a"), "absent");
  Pass(30s);
  EXPECT_EQ(Progress().waiting, 0);
  ASSERT_OK(east_.Compact());
  EXPECT_EQ(EastBytes(), 0);
}

TEST_F(Replication, AVersionIsKeptWhileThePeerMayYetDeleteTheOneThatHidesIt) {
  const auto set = [](Timestamp timestamp, std::string value) {
    return RowChange{.row = "a", .mutations = {SetCell{"f", "", timestamp, std::move(value)}}};
  };
  Pair();
  ASSERT_OK(east_.Mutate(set(5, "old")));
  ASSERT_TRUE(CatchesUp());
  Cut();
  ASSERT_OK(east_.Mutate(set(10, "new")));
  ASSERT_OK(east_.Compact());
  Pass(5s);
  ASSERT_OK(West(&Cluster::Mutate, RowChange{.row = "a", .mutations = {DeleteCells{"f", "", {10, 11}}}}, "t"));
  Mend();
  ASSERT_TRUE(CatchesUp());
  EXPECT_EQ(east_.Get("a"), "old");
  EXPECT_EQ(West(&Cluster::Get, "a"), "old");
}

TEST_F(Replication, AfterACutThatOutlastsTheRetentionNoRowReturnsAndNoWriteIsLost) {
  const EventLog<replication::GaveUp> gave_up(east_.simulator());
  Pair(10s);
  ASSERT_OK(east_.Put("a", "east"));
  ASSERT_OK(West(&Cluster::Put, "b", "west"));
  ASSERT_TRUE(CatchesUp());
  Cut();
  ASSERT_OK(east_.Mutate(Deletion("a")));
  ASSERT_OK(east_.Mutate(Deletion("b")));
  ASSERT_OK(West(&Cluster::Put, "d", "west"));
  Pass(1min);
  ASSERT_OK(east_.Compact());
  EXPECT_EQ(EastBytes(), 0);
  EXPECT_THAT(gave_up.entries(), testing::Not(testing::IsEmpty()));
  ASSERT_OK(east_.Put("e", "east"));

  Mend();
  ASSERT_TRUE(CatchesUp());
  EXPECT_THAT(east_.Keys(), testing::ElementsAre("d", "e"));
  EXPECT_THAT(WestKeys(), testing::ElementsAre("d", "e"));
}

TEST_F(Replication, ACellThatAForgottenDeleteMissedPushesNoLaterWriteOutForGood) {
  const auto set = [](Timestamp timestamp, std::string value) {
    return RowChange{.row = "a", .mutations = {SetCell{"f", "", timestamp, std::move(value)}}};
  };
  const auto collect = [&](Cluster& site) {
    std::vector<replication::Shipment> shipments;
    replication::CollectRequest request{.link = link_};
    do {
      auto shipment = Await(site.process(), site.client().CallOwner("t", request.row, request, site.Deadline()));
      request.row = shipments.emplace_back(shipment.value()).rows.end;
    } while (!request.row.empty());
    return shipments;
  };
  const auto deliver = [](Cluster& site, const std::vector<replication::Shipment>& shipments) {
    absl::Status status;
    for (const auto& shipment : shipments) {
      status.Update(Await(site.process(), replication::Deliver(site.client(), "t", shipment)));
    }
    return status;
  };
  const EventLog<replication::GaveUp> gave_up(east_.simulator());
  Pair(10s, "one that no ferry serves");
  ASSERT_OK(West(&Cluster::Mutate, set(10, "deleted"), "t"));
  const auto delayed = West(collect);
  Pass(5s);
  ASSERT_OK(east_.Mutate(Deletion("a")));
  Pass(1min);
  ASSERT_OK(east_.Mutate(set(5, "later")));
  ASSERT_OK(east_.Put("b", "east"));
  ASSERT_OK(West(deliver, collect(east_)));
  const auto receipt = West(collect);

  // The east forgets its delete, gets the cell that it deleted, and hears that the west has the later write.
  ASSERT_OK(east_.Compact());
  ASSERT_FALSE(gave_up.entries().empty());
  ASSERT_OK(deliver(east_, delayed));
  ASSERT_OK(deliver(east_, receipt));
  ASSERT_OK(east_.Compact());

  ASSERT_OK(West(deliver, collect(east_)));
  ASSERT_OK(deliver(east_, West(collect)));
  EXPECT_EQ(east_.Get("a"), "later");
  EXPECT_EQ(West(&Cluster::Get, "a"), "later");
}

TEST_F(Replication, AFamilyThatThePeerLacksHoldsItUpUntilItIsAdded) {
  const EventLog<replication::Stalled> stalls(east_.simulator());
  Pair();
  ASSERT_OK(east_.Alter({client::AddFamily{{.name = "new"}}}));
  ASSERT_OK(east_.Mutate({.row = "a", .mutations = {SetCell{"new", "", 1, "value"}}}));
  EXPECT_FALSE(CatchesUp());
  ASSERT_FALSE(stalls.entries().empty());
  EXPECT_THAT(stalls.entries().back().event.reason, testing::HasSubstr("\"new\" is missing"));

  ASSERT_OK(AlterWest(client::AddFamily{{.name = "takes-its-id"}}));
  ASSERT_OK(AlterWest(client::AddFamily{{.name = "new"}}));
  ASSERT_TRUE(CatchesUp());
  EXPECT_NE(West([](Cluster& west) { return west.user().Read("t", "a"); })->Find("new", ""), nullptr);
}

TEST_F(Replication, ANewPairingRefillsASiteThatHasLostItsTable) {
  Pair();
  ASSERT_OK(east_.Put("a", "east"));
  ASSERT_OK(West(&Cluster::Put, "b", "west"));
  ASSERT_TRUE(CatchesUp());
  EXPECT_TRUE(absl::IsFailedPrecondition(West(&Cluster::Drop)));
  EXPECT_TRUE(absl::IsFailedPrecondition(AlterWest(client::DropFamily{"f"})));
  ASSERT_OK(AlterWest(client::SetPeer{}));
  ASSERT_OK(West(&Cluster::Drop));
  ASSERT_OK(West(&Cluster::Create, "t", std::vector<std::string>()));

  Pair();
  ASSERT_TRUE(CatchesUp());
  EXPECT_THAT(WestKeys(), testing::ElementsAre("a", "b"));
}

TEST_F(Replication, ARestoredTableHasNoPeer) {
  Pair();
  ASSERT_OK(West(&Cluster::Put, "b", "west"));
  ASSERT_TRUE(CatchesUp());
  client::Admin admin(east_.client());
  ASSERT_OK(Await(east_.process(), admin.TakeSnapshot("t", "s", east_.Deadline())));
  ASSERT_OK(Await(east_.process(), admin.Restore("s", "copy", east_.Deadline())));
  EXPECT_FALSE(Await(east_.process(), admin.DescribeTable("copy", east_.Deadline()))->peer);
  EXPECT_EQ(east_.user().Read("copy", "b")->cells.size(), 1);
}

TEST_F(Replication, AShipmentThatTakesSecondsToSendGetsAcross) {
  Pair();
  for (Cluster* site : {&east_, &west_}) {
    site->simulator().network().filters().Add([](sim::Transit& transit) {
      const auto is_ferry = [](const sim::Process& process) { return process.name().ends_with("ferry"); };
      if (is_ferry(transit.from) != is_ferry(transit.to) && transit.bytes.size() > kMiB / 2) transit.delay += 2s;
    });
  }
  const std::string value(kMiB, 'x');
  ASSERT_OK(east_.Put("a", value));
  ASSERT_TRUE(CatchesUp());
  EXPECT_EQ(West(&Cluster::Get, "a").size(), value.size());
}

TEST_F(Replication, LagShowsThoughThePeersClockHasTakenTheStampsAhead) {
  for (sim::Process* server : west_.ProcessesOf(roles::Role::kTabletServer)) server->machine().StepWallClock(1h);
  Pair();
  ASSERT_TRUE(CatchesUp());
  Pass(30s);
  Cut();
  ASSERT_OK(east_.Put("a", "east"));
  Pass(1min);
  EXPECT_GT(Progress().lag, 50s);
}

TEST_F(Replication, ATableThatIsUnpairedLagsNoMore) {
  const EventLog<replication::LagMeasured> lags(east_.simulator());
  Cut();
  Pair();
  Pass(30s);
  ASSERT_FALSE(lags.entries().empty());
  EXPECT_GT(lags.entries().back().event.lag, 10s);
  ASSERT_OK(east_.Alter({client::SetPeer{}}));
  Pass(10s);
  EXPECT_EQ(lags.entries().back().event.lag, 0s);
}

TEST_F(Replication, AnIdleTableSendsNothingAcross) {
  Pair();
  ASSERT_OK(east_.Put("a", "east"));
  ASSERT_TRUE(CatchesUp());
  Pass(30s);
  const sim::Process& link = *east_.simulator().FindProcess("link:ferry");
  const uint64_t before = link.received();
  EXPECT_GT(before, 0);
  Pass(5min);
  EXPECT_EQ(link.received(), before);

  ASSERT_OK(east_.Put("b", "east"));
  Pass(100ms);
  EXPECT_EQ(West(&Cluster::Get, "b"), "east");
}

// The east has many tablets, and so has its METADATA. Its ferries are down, and have yet to ship any row.
class ReplicationAroundAnOutage : public Replication {
 protected:
  ReplicationAroundAnOutage() : Replication({.tablet = {.memtable_size = kKiB, .tablet_split_size = 2 * kKiB}}) {
    for (sim::Process* ferry : Ferries()) ferry->Hold(), ferry->Kill();
    for (int row = 0; row < 300; ++row) EXPECT_OK(east_.Put(fmt::format("row{:04}", row), std::string(100, 'x')));
    Pair();
    Pass(2min);
  }

  std::array<sim::Process*, 2> Ferries() {
    return {east_.simulator().FindProcess("machine-0:ferry"), east_.simulator().FindProcess("machine-5:second-ferry")};
  }

  sim::Process* ServerOf(std::string_view table, const std::string& row) {
    client::SampleKeysRequest request{.row = row, .spacing = kMiB};
    const sim::Process* server = nullptr;
    const sim::FilterId watch = east_.simulator().network().filters().Add([&](sim::Transit& transit) {
      if (&transit.from == &east_.process() && transit.to.name() == "tablet-server") server = &transit.to;
    });
    EXPECT_OK(Await(east_.process(), east_.client().CallOwner(table, row, request, east_.Deadline())));
    east_.simulator().network().filters().Remove(watch);
    return east_.simulator().FindProcess(server->address());
  }

  // Gives the rows that a new client can still read at the east.
  std::vector<std::string> StartFerriesWithout(sim::Process& server) {
    for (sim::Process* master : east_.ProcessesOf(roles::Role::kMaster)) master->Hold(), master->Kill();
    server.Hold(), server.Kill();
    for (sim::Process* ferry : Ferries()) ferry->Release();
    Pass(2min);
    User& user = east_.AddUser();
    std::vector<std::string> served;
    for (int row = 200; row < 300; ++row) {
      const Time deadline = user.process.env().Now() + 2s;
      auto read = Await(user.process, user.client.ReadRow("t", fmt::format("row{:04}", row), {}, deadline));
      if (read.ok()) served.push_back(read->key);
    }
    return served;
  }
};

TEST_F(ReplicationAroundAnOutage, AFerryShipsTheRowsBeyondATabletThatHasNoServer) {
  const std::vector<std::string> served = StartFerriesWithout(*ServerOf("t", "row0000"));
  ASSERT_FALSE(served.empty());
  EXPECT_THAT(WestKeys(), testing::IsSupersetOf(served));
  EXPECT_EQ(West(&Cluster::Get, "row0000"), "absent");
}

TEST_F(ReplicationAroundAnOutage, AFerryShipsTheRowsBeyondThoseThatMetadataCannotDescribe) {
  ServerOf(client::kMetadataName, "")->RequestStop();  // Its tablets go to several others.
  Pass(1min);
  const std::string first = client::IndexRangeFrom(client::kFirstUserTable, "").start;
  const std::vector<std::string> served = StartFerriesWithout(*ServerOf(client::kMetadataName, first));
  ASSERT_FALSE(served.empty());
  EXPECT_THAT(WestKeys(), testing::IsSupersetOf(served));
  EXPECT_EQ(West(&Cluster::Get, "row0000"), "absent");
}

}  // namespace
}  // namespace tabletop::test
