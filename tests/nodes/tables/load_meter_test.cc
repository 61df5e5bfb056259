#include "nodes/tablet/load_meter.h"

#include <gtest/gtest.h>

#include "engine/runtime/random.h"

namespace tabletop::tablet {
namespace {

class Metering : public testing::Test, public Loop {
 protected:
  Time Now() const override { return now_; }

  // A thousand requests a second, each for one of `rows` at random.
  void Load(std::string_view rows) {
    for (int request = 0; request < 10'000; ++request, now_ += 1ms) meter_.Count({&random_.Pick(rows), 1});
  }

  Time now_;
  Random random_{1};
  LoadMeter meter_{*this};
};

TEST_F(Metering, RateFollowsTheLoadAndFades) {
  Load("ab");
  EXPECT_NEAR(meter_.Rate(), 1000, 30);
  now_ += 5 * LoadMeter::kMemory;
  EXPECT_LT(meter_.Rate(), 10);
}

TEST_F(Metering, KeyHalvesOnlyTheRecentLoad) {
  Load("abcd");
  Load("wwwxyz");
  EXPECT_EQ(meter_.HalvingKey(), "x");
  LoadMeter left(*this);
  meter_.GiveAway("x", left);
  EXPECT_NEAR(left.Rate(), 500, 150);
  EXPECT_NEAR(left.Rate() + meter_.Rate(), 1000, 30);
}

TEST_F(Metering, OneHotRowCannotBeHalved) {
  Load("ammmmmmmmmmmmmmmmmmmmmmmmz");
  EXPECT_EQ(meter_.HalvingKey(), std::nullopt);
}

}  // namespace
}  // namespace tabletop::tablet
