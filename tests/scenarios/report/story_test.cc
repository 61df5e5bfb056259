#include "scenarios/report/story.h"

#include <gmock/gmock.h>

#include "engine/console/text.h"

namespace tabletop::report {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Text, DurationsKeepAboutThreeDigits) {
  EXPECT_EQ(Rounded(612'345ns), "612us");
  EXPECT_EQ(Rounded(999'999ns), "1ms");
  EXPECT_EQ(Rounded(7'934ms), "7.93s");
  EXPECT_EQ(Rounded(312'400ms), "5m12s");
  EXPECT_EQ(Rounded(3599'900ms), "1h");
  EXPECT_EQ(Rounded(50h), "2d2h");
}

TEST(Text, CountsAndListsReadAsEnglish) {
  EXPECT_EQ(Counted(1, "tablet"), "1 tablet");
  EXPECT_EQ(Counted(1'520'331, "event"), "1,520,331 events");
  EXPECT_EQ(Listed({"a"}), "a");
  EXPECT_EQ(Listed({"a", "b", "c"}), "a, b and c");
}

TEST(Text, ParagraphBreaksOnlyBetweenWords) {
  const std::string word(60, 'x');
  EXPECT_EQ(Paragraph("ab ", word + " " + word + word + "\nc"), "ab " + word + "\n   " + word + word + "\n   c\n");
}

TEST(Story, TellsFaultsOutagesAndReactionsInOrderOfTime) {
  const runner::Result result{
      .strikes = {{"power-loss", "pdu:1", 20s, 50s, "machines 8-15", {"the master", "9 tablets"}}},
      .checks = {{"linearizability", true}, {"durability", false, "row r1 lost a write"}},
      .reactions = {{24s, 25s, "9 tablets were recovered"}, {1s, 1s, "machine-3 took over as master"}},
      .outages = {{20'100ms, 26s, 5s}}};
  const std::string story = Story({}, result, "tabletop run a.toml");
  EXPECT_THAT(story, HasSubstr(R"(
   1.0s   machine-3 took over as master
  20.0s ! power-loss of pdu:1 (machines 8-15) for 30s, which held the master and 9 tablets
  20.1s ~ some rows were out of reach for 5.9s, none for more than 5s
  24.0s   9 tablets were recovered, over 1s
)"));
  EXPECT_THAT(story, ContainsRegex("Passed +linearizability\nFAILED +durability: row r1 lost a write\n\nFAIL "));
  EXPECT_THAT(story, ContainsRegex("Replay +tabletop run a.toml\n$"));
}

TEST(Story, FitsAScreenHoweverMuchHappened) {
  const runner::Result result{.strikes = {500, {"crash", "machine:1"}}, .reactions = {500, {.text = "something"}}};
  const std::string story = Story({}, result, "");
  EXPECT_LE(std::ranges::count(story, '\n'), 40);
  EXPECT_THAT(story, HasSubstr("and 980 more"));
}

TEST(Story, UsersTextCannotCommandTheTerminal) {
  const std::string story = Story({.description = "é{}\x1b[2J"}, {.checks = {{"a", false, "\x1b[2J"}}}, "\x1b[2J");
  EXPECT_THAT(story, HasSubstr(R"(é{}\x1b[2J)"));
  EXPECT_THAT(story, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace tabletop::report
