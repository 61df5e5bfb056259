#include "nodes/master/balance.h"

#include <gtest/gtest.h>

namespace tabletop::master {
namespace {

constexpr ServerId kFull{1};
constexpr ServerId kHalf{2};
constexpr ServerId kBare{3};

Servers::value_type OnItsOwnHost(ServerId id) { return {id, {id, MakeAddress(id.value, 1)}}; }

struct BalanceTest : testing::Test {
  BalanceTest() { Survey({{kFull, {2}}, {kHalf, {1}}}); }
  void Survey(Balance::Burdens burdens) { balance.Reset(client::Level::kUser, std::move(burdens)); }
  ServerId Choose(const Balance::Candidate& tablet = {}, Duration now = 0s) {
    return balance.Choose(tablet, Time(now), random)->id;
  }

  Servers servers = {OnItsOwnHost(kFull), OnItsOwnHost(kHalf), OnItsOwnHost(kBare)};
  Balance balance{servers};
  Random random{1};
};

TEST_F(BalanceTest, CountsEveryLevelAndWhatWasDecidedSinceTheSurvey) {
  EXPECT_EQ(Choose(), kBare);
  balance.Add(client::Level::kMetadata, kBare, {2});
  EXPECT_EQ(Choose(), kHalf);
}

TEST_F(BalanceTest, SilentServerIsChosenLastForAWhile) {
  balance.Shun(kBare, Time(0s), Time(10s));
  EXPECT_EQ(Choose({}, 9s), kHalf);
  EXPECT_EQ(Choose({}, 10s), kBare);
}

TEST_F(BalanceTest, MoveThatOnlySwapsTheImbalanceIsNoGain) {
  EXPECT_TRUE(balance.Improves({}, kFull, kBare, Time()));
  EXPECT_FALSE(balance.Improves({}, kFull, kHalf, Time()));
}

TEST_F(BalanceTest, BusyTabletGoesByLoadAndNotByNumbers) {
  Survey({{kFull, {2, 600}}, {kHalf, {50, 0}}, {kBare, {1, 300}}});
  EXPECT_EQ(Choose({.rate = 300}), kHalf);
  EXPECT_TRUE(balance.Improves({.rate = 300}, kFull, kHalf, Time()));
  EXPECT_FALSE(balance.Improves({.rate = 300}, kFull, kBare, Time()));
}

TEST_F(BalanceTest, NumbersAreEvenedOutAmongTheServersThatAreNotOverloaded) {
  Survey({{kFull, {50, 0}}, {kHalf, {20, 0}}, {kBare, {1, 500}}});
  EXPECT_FALSE(balance.Improves({.served = true}, kFull, kBare, Time()));
  EXPECT_EQ(Choose({.served = true}), kHalf);
  EXPECT_TRUE(balance.Improves({.served = true}, kFull, kHalf, Time()));
}

TEST_F(BalanceTest, TabletThatWouldOverloadAnyServerIsSplitAndNotMoved) {
  Survey({{kFull, {1, 900}}});
  EXPECT_FALSE(balance.Improves({.rate = 900}, kFull, kBare, Time()));
  EXPECT_TRUE(balance.CallsForSplit({.rate = 900}, kFull));

  Survey({{kFull, {1, 900}}, {kHalf, {1, 800}}, {kBare, {1, 850}}});
  EXPECT_FALSE(balance.CallsForSplit({.rate = 900}, kFull));
}

TEST_F(BalanceTest, PrefersAServerWithTheDataWhileItHasRoom) {
  Survey({{kFull, {20}}, {kHalf, {5}}, {kBare, {2}}});
  EXPECT_EQ(Choose({.homes = {1, 2}}), kHalf);
  EXPECT_EQ(Choose({.homes = {1}}), kBare);
}

TEST_F(BalanceTest, AmongThousandsOfServersFindsTheOneWithTheDataOrElseAnEmptyOne) {
  Balance::Burdens burdens;
  for (uint64_t id = 1; id <= 5000; ++id) {
    servers.insert(OnItsOwnHost({id}));
    if (id % 2 == 0) burdens[{id}] = {4};
  }
  balance.IndexServers();
  Survey(burdens);
  EXPECT_EQ(Choose({.homes = {1000, 4321}}), ServerId{4321});
  for (int draw = 0; draw < 100; ++draw) EXPECT_FALSE(burdens.contains(Choose()));
}

TEST_F(BalanceTest, RecoveriesGoRoundEvenWhenOneServerIsEmpty) {
  Survey({{kFull, {100}}, {kHalf, {50}}});
  for (const ServerId expected : {kBare, kHalf, kFull, kBare}) {
    EXPECT_EQ(Choose({.replays = true}), expected);
    balance.Add(client::Level::kUser, expected, {.tablets = 1, .replays = 1});
  }
}

TEST_F(BalanceTest, MovesComeToAnEndWithNoServerOverTwiceTheMean) {
  for (int round = 0; round < 200; ++round) {
    std::vector<std::pair<Balance::Candidate, ServerId>> tablets(random.Between(8, 30), {{}, kFull});
    double total = 0;
    for (size_t index = 0; index < tablets.size(); ++index) {
      total += tablets[index].first.rate = index < 8 ? random.Between(50, 100) : 0;
    }
    Survey({{kFull, {std::ssize(tablets), total}}});
    std::map<ServerId, double> rates = {{kFull, total}};
    for (int moves = 0, before = -1; moves > before;) {
      before = moves;
      for (auto& [tablet, owner] : tablets) {
        const ServerId to = Choose(tablet);
        if (!balance.Improves(tablet, owner, to, Time())) continue;
        ASSERT_LE(++moves, 2 * std::ssize(tablets));
        balance.Add(client::Level::kUser, owner, {-1, -tablet.rate});
        balance.Add(client::Level::kUser, to, {1, tablet.rate});
        rates[std::exchange(owner, to)] -= tablet.rate;
        rates[to] += tablet.rate;
      }
    }
    for (const auto& [server, rate] : rates) EXPECT_LT(rate, 2 * total / 3);
  }
}

}  // namespace
}  // namespace tabletop::master
