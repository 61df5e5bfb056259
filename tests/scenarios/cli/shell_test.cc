// What is best tested from inside, and one session for the sanitizers. tests/programs/shell has the rest.
#include "scenarios/shell/shell.h"

#include <gmock/gmock.h>

#include <sstream>

#include "faults/bugs.h"
#include "scenarios/shell/interpreter.h"
#include "scenarios/spec/mystery.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::shell {
namespace {

using ::testing::Contains;

spec::Scenario SixMachines() { return spec::Parse("cluster = {racks = [[2], [2], [2]]}", "six").value(); }

TEST(Shell, EveryWordHasASpellingThatReadsBack) {
  const Words pieces = {"a",  " ",    "#",    "'", "\"",       "\\",   "x",        "4",
                        "\n", {'\0'}, "\x7f", "é", "\xc2\xa0", "\xc3", "\xf0\x9f", "\xe2\x80\xae"};
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    Words words(2);
    for (int64_t left = random.Between(0, 8); left > 0; --left) {
      const std::string& piece = random.Pick(pieces);
      words[random.Below(2)] += piece;
    }
    const std::string line = steps::SpellAll(words);
    ASSERT_EQ(steps::Split(line).value_or(Words()), words) << line;
    ASSERT_EQ(line.find_first_of("\n\x7f\xe2\xf0"), std::string::npos) << line;
  }
}

TEST(Shell, ASessionThatWasRewoundIsJudgedLikeItsScenario) {
  Session session(SixMachines());
  ASSERT_TRUE(session.Open().ok());
  std::istringstream script(R"(create t
                               put t r old
                               flush t
                               delete t r
                               rewind
                               inject crash clients at=200us
                               put t r new
                               advance 200ms
                               increment t n
                               scan t
                               tablet t r
                               expect old
                               chunks
                               events
                               messages
                               locks
                               paxos)");
  std::ostringstream out;
  EXPECT_EQ(RunScript(session, script, {out, out}), cli::Exit::kPassed) << out.str();
  const runner::Result replayed = runner::Run(spec::Parse(spec::Format(session.AsScenario()), "saved").value());
  EXPECT_TRUE(replayed.passed());
  EXPECT_THAT(out.str(), ::testing::EndsWith(fmt::format("digest {:016x}\n", replayed.digest)));
}

TEST(Shell, CompletionFollowsTheUsage) {
  Session session(SixMachines());
  ASSERT_TRUE(session.Open().ok());
  Interpreter interpreter(session);
  ASSERT_TRUE(interpreter.Execute("inject dns-outage name=dark").ok());
  EXPECT_THAT(interpreter.Complete(""), Contains("rewind"));
  EXPECT_THAT(interpreter.Complete("inject "), ::testing::AllOf(Contains("pause"), ::testing::Not(Contains("for="))));
  EXPECT_THAT(interpreter.Complete("inject slow-disk "), Contains("role:master"));
  EXPECT_THAT(interpreter.Complete("inject slow-disk all for=1s "), Contains("factor="));
  EXPECT_THAT(interpreter.Complete("lift "), Contains("dark"));
  EXPECT_THAT(interpreter.Complete("advance until "), Contains("tablet.split"));
  EXPECT_THAT(interpreter.Complete("scan t limit=1 "), Contains("prefix="));
  EXPECT_THAT(interpreter.Complete("status "), ::testing::IsEmpty());
}

TEST(Mystery, AClassGetsEveryBug) {
  std::set<std::string> drawn;
  for (int student = 1000; student < 1300; ++student) drawn.insert(spec::Unmask(fmt::format("mystery:{}", student)));
  EXPECT_EQ(drawn.size(), faults::PlantedBugs().size());
}

}  // namespace
}  // namespace tabletop::shell
