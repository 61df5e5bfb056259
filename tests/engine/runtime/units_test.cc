#include "engine/runtime/units.h"

#include <gmock/gmock.h>

#include <cmath>

#include "engine/runtime/random.h"
#include "engine/runtime/setting.h"

namespace tabletop {
namespace {

TEST(Units, DurationsAreReadAsPeopleWriteThem) {
  EXPECT_EQ(ParseDuration("90 s").value(), 90s);
  EXPECT_EQ(ParseDuration("1.5h").value(), 90min);
  EXPECT_EQ(ParseDuration("2d1h30m").value(), 49h + 30min);
  EXPECT_EQ(ParseDuration("-1d1h").value(), -25h);
  EXPECT_EQ(ParseDuration(FormatDuration(1h + 1ns)).value(), 1h + 1ns);
  for (const char* bad : {"", "5", "s", "d", "1x", "1h-1m", "inf", "99999d", "1m1d"}) {
    EXPECT_FALSE(ParseDuration(bad).ok()) << bad;
  }
}

TEST(Units, SizesAreReadAsPeopleWriteThem) {
  EXPECT_EQ(ParseBytes("100").value(), 100);
  EXPECT_EQ(ParseBytes("1.5 MiB").value(), 1536 * kKiB);
  EXPECT_EQ(ParseBytes("2kB").value(), 2000);
  EXPECT_EQ(FormatBytes(1536 * kKiB), "1536KiB");
  for (const char* bad : {"", "KiB", "-1B", "1K", "99999TiB"}) EXPECT_FALSE(ParseBytes(bad).ok()) << bad;
}

TEST(Setting, RefusesAValueOutOfRangeAndKeepsTheOldOne) {
  Duration lease = 4s;
  const Setting setting{"lease", Bounded{&lease, 1s, 1min}};
  EXPECT_EQ(MessageOf(setting.Parse("-2s")), "-2s is negative; it must be from 1s to 1m");
  EXPECT_EQ(setting.Format(), "4s");
  EXPECT_TRUE(setting.Parse("12s").ok());
  EXPECT_EQ(lease, 12s);
}

TEST(Setting, SuggestsTheClosestName) {
  EXPECT_EQ(Suggest("powerloss", {"crash", "power-loss"}), "; did you mean \"power-loss\"?");
  EXPECT_EQ(Suggest("zzzzzzzz", {"crash", "pause"}), "; expected one of: crash, pause");
}

TEST(Random, StableLogAndExpAgreeWithLibm) {
  for (const double x : {1e-9, 0.3, 0.5, 1.0, 2.5, 40.0}) {
    EXPECT_NEAR(StableLog(x), std::log(x), 1e-12);
    EXPECT_NEAR(StableExp(x) / std::exp(x), 1, 1e-12);
  }
}

}  // namespace
}  // namespace tabletop
