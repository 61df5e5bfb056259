#include "faults/switchboard/switchboard.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "faults/bugs.h"
#include "tests/support/assertions.h"

namespace tabletop::faults {
namespace {

TEST(Switchboard, PlantsOneBugForAsLongAsItLives) {
  {
    const Switchboard switchboard(1, "zombie-rolls-new-log");
    EXPECT_TRUE(Planted<"zombie-rolls-new-log">());
    EXPECT_FALSE(Planted<"a-users-own-bug">());
  }
  EXPECT_FALSE(Planted<"zombie-rolls-new-log">());
}

TEST(Switchboard, EachNudgeFiresAtItsRateFromItsOwnStreamUntilStopped) {
  const auto firings = [](double others_rate) {
    Switchboard switchboard(1, "", {{"test.first", 0.25}, {"test.second", others_rate}});
    std::vector<bool> fired;
    for (int visit = 0; visit < 1000; ++visit) {
      fired.push_back(Nudged<"test.first">());
      if (others_rate > 0) Nudged<"test.second">();
      EXPECT_FALSE(Nudged<"test.off">());
    }
    switchboard.StopNudging();
    EXPECT_FALSE(Nudged<"test.second">());
    return fired;
  };
  EXPECT_EQ(firings(0), firings(1));
  EXPECT_NEAR(std::ranges::count(firings(0), true), 250, 50);
}

TEST(Bugs, TheListHoldsWhatThisProgramHasPlanted) {
  const std::vector<Bug> bugs = PlantedBugs();
  EXPECT_EQ(bugs.size(), DeclaredSites(SiteKind::kBug).size());
  const auto zombie = std::ranges::find(bugs, "zombie-rolls-new-log", &Bug::name);
  ASSERT_NE(zombie, bugs.end());
  EXPECT_EQ(zombie->part, "tablet server");
  EXPECT_OK(CheckBugName("a-users-own-bug"));
  EXPECT_EQ(MessageOf(CheckBugName("zombie-rolls-log")),
            R"(unknown bug "zombie-rolls-log"; did you mean "zombie-rolls-new-log"?)");
}

}  // namespace
}  // namespace tabletop::faults
