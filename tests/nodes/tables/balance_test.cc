#include "nodes/master/balance.h"

#include <gtest/gtest.h>

namespace tabletop::master {
namespace {

constexpr ServerId kFull{1};
constexpr ServerId kHalf{2};
constexpr ServerId kBare{3};

struct BalanceTest : testing::Test {
  BalanceTest() { balance.Reset(client::Level::kUser, {{kFull, 2}, {kHalf, 1}}); }
  ServerId Emptiest(Duration now = 0s) { return balance.Emptiest(servers, Time(now), random)->id; }

  Servers servers = {{kFull, {kFull}}, {kHalf, {kHalf}}, {kBare, {kBare}}};
  Balance balance;
  Random random{1};
};

TEST_F(BalanceTest, CountsEveryLevelAndWhatWasDecidedSinceTheSurvey) {
  EXPECT_EQ(Emptiest(), kBare);
  balance.Add(client::Level::kMetadata, kBare, 2);
  EXPECT_EQ(Emptiest(), kHalf);
}

TEST_F(BalanceTest, SilentServerIsChosenLastForAWhile) {
  balance.Shun(kBare, Time(0s), Time(10s));
  EXPECT_EQ(Emptiest(9s), kHalf);
  EXPECT_EQ(Emptiest(10s), kBare);
}

TEST_F(BalanceTest, MoveThatOnlySwapsTheImbalanceIsNoGain) {
  EXPECT_TRUE(balance.Improves(kFull, kBare, Time()));
  EXPECT_FALSE(balance.Improves(kFull, kHalf, Time()));
}

}  // namespace
}  // namespace tabletop::master
