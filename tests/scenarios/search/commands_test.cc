// The commands as a user types them, on real runs.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "scenarios/cli/cli.h"
#include "tests/scenarios/search/fake_runs.h"

namespace tabletop::search {
namespace {

using cli::Exit;

struct Answer {
  Exit exit;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

Answer Type(std::vector<std::string> words) {
  std::ostringstream out;
  std::ostringstream err;
  const Exit exit = cli::Execute(std::move(words), {out, err});
  return {exit, out.str(), err.str()};
}

constexpr std::string_view kSmallOutage = R"(
  duration = "4s"
  cluster = {pdus = 5, racks_per_pdu = 1, machines_per_rack = 1}
  workload = [{kind = "register", clients = 1, rows = 1, rate = 10, tablets = 1}]
  fault = [{kind = "latency", at = "1s"}, {kind = "pause", target = "all", at = "1s", for = "2s"}]
  expect.max_outage = "1.5s")";

TEST(CommandsTest, RandomSeedHasOneDigestInASweepAndAlone) {
  const Answer sweep = Type({"sweep", "--seeds", "1..2", "--set", "duration=3s", "--json"});
  EXPECT_EQ(sweep.exit, Exit::kPassed) << sweep.out << sweep.err;
  EXPECT_EQ(sweep.json()["run_twice"], 1);
  EXPECT_EQ(sweep.json()["digests"]["2"],
            Type({"run", "random", "--seed", "2", "--set", "duration=3s", "--json"}).json()["digest"]);
}

TEST(CommandsTest, FailureFailsTheSameWayAloneAndShrunk) {
  const ScratchDirectory scratch;
  ASSERT_OK(spec::Save(ScenarioOf(kSmallOutage), scratch / "outage.toml"));
  const Answer sweep = Type({"sweep", scratch / "outage.toml", "--seeds", "2", "--out", scratch / "out", "--json"});
  ASSERT_EQ(sweep.exit, Exit::kFailed) << sweep.err;
  const std::string saved = sweep.json()["failures"][0]["scenario"];
  EXPECT_EQ(Type({"run", saved, "--json"}).json()["digest"], sweep.json()["digests"]["2"]);

  const Answer shrink = Type({"shrink", saved, "--out", scratch / "small.toml", "--for", "500ms", "--json"});
  ASSERT_EQ(shrink.exit, Exit::kPassed) << shrink.err;
  EXPECT_EQ(shrink.json()["check"], "expectations");
  EXPECT_EQ(Type({"run", scratch / "small.toml"}).exit, Exit::kFailed);
}

TEST(CommandsTest, ShippedPlacementsMeetTheSameIncidents) {
  const Answer answer =
      Type({"compare", "spread-over-pdus", "two-racks", "--seeds", "1", "--set", "duration=10s", "--json"});
  ASSERT_EQ(answer.exit, Exit::kPassed) << answer.out << answer.err;
  EXPECT_EQ(answer.json()["same_incidents"], 1);
  EXPECT_EQ(answer.json()["same_load"], true);
}

TEST(CommandsTest, BadOptionIsNamed) {
  const std::vector<std::vector<std::string>> mistakes = {{"sweep", "--seeds", "9..1"}, {"sweep", "--jobs", "0"},
                                                          {"sweep", "--for", "soon"},   {"sweep", "--shard", "3/2"},
                                                          {"sweep", "--out", ""},       {"hunt", "--limit", "0s"}};
  for (const std::vector<std::string>& words : mistakes) {
    const Answer answer = Type(words);
    EXPECT_EQ(answer.exit, Exit::kBadInput);
    EXPECT_THAT(answer.err, testing::HasSubstr(words[1]));
    EXPECT_EQ(answer.out, "");
  }
}

}  // namespace
}  // namespace tabletop::search
