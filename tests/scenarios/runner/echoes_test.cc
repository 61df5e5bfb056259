#include "scenarios/runner/echoes.h"

#include <gtest/gtest.h>

#include "engine/runtime/describe.h"
#include "nodes/files/client/events.h"
#include "nodes/lock/client/events.h"
#include "sim/simulator.h"

namespace tabletop::runner {
namespace {

class Echoing : public ::testing::Test {
 protected:
  bool IsEcho(Duration time, const sim::Process& teller, const auto& event) {
    return echoes_.IsEcho(Time(time), teller, Describe(event));
  }

  sim::Simulator simulator_{1, sim::Topology(1, 1, 2)};
  const sim::Process& first_ = simulator_.AddProcess(0, "replica", nullptr);
  const sim::Process& second_ = simulator_.AddProcess(1, "replica", nullptr);
  Echoes echoes_;
};

TEST_F(Echoing, OnlyTheFirstReplicaToTellOfAChangeIsHeard) {
  EXPECT_FALSE(IsEcho(1s, first_, lock::SessionEnded{5, {1}}));
  EXPECT_FALSE(IsEcho(1s, first_, lock::SessionEnded{5, {2}}));
  EXPECT_TRUE(IsEcho(1s, second_, lock::SessionEnded{5, {1}}));
  EXPECT_FALSE(IsEcho(2s, second_, lock::SessionEnded{6, {3}}));
}

TEST_F(Echoing, ThatReplicasOwnReplayIsAnEcho) {
  EXPECT_FALSE(IsEcho(1s, first_, lock::SessionEnded{5, {1}}));
  EXPECT_TRUE(IsEcho(9s, first_, lock::SessionEnded{5, {1}}));
}

TEST_F(Echoing, EachServiceCountsItsOwnChanges) {
  EXPECT_FALSE(IsEcho(1s, first_, lock::SessionEnded{5, {1}}));
  EXPECT_FALSE(IsEcho(2s, second_, files::FileRemoved{1, "/a"}));
  EXPECT_TRUE(IsEcho(3s, first_, files::FileRemoved{1, "/a"}));
}

}  // namespace
}  // namespace tabletop::runner
