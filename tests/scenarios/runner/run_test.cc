#include "scenarios/runner/run.h"

#include <gmock/gmock.h>

#include <sstream>

#include "scenarios/history/history_file.h"
#include "scenarios/history/verdict.h"
#include "scenarios/spec/scenario_file.h"
#include "tests/support/assertions.h"

namespace tabletop::runner {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A small cluster at the default settings, with a tablet on every machine and more clients than one tablet can stall.
spec::Scenario Small(const std::vector<std::string>& overrides = {}) {
  return spec::Parse(R"(duration = "5s"
                        cluster = {pdus = 3, racks_per_pdu = 1, machines_per_rack = 3}
                        workload = [{kind = "register", clients = 12, rate = 40, rows = 36, tablets = 9}])",
                     "small", overrides)
      .value();
}

std::string Failures(const Result& result) {
  std::string text;
  for (const Verdict& check : result.checks) text += check.passed ? "" : check.name + ": " + check.detail + "\n";
  return text;
}

TEST(Runner, OneSeedGivesOneRunWhateverIsRecorded) {
  spec::Scenario scenario = Small({"fault.0={kind='power-loss', target='role:busiest-tablet', at='1s', for='1s'}"});
  std::stringstream history;
  std::ostringstream trace;
  const Result plain = runner::Run(scenario);
  const Result recorded = runner::Run(
      scenario, {.history = &history, .trace = &trace, .trace_messages = true, .progress = [](const Progress&) {}});
  EXPECT_EQ(Describe(plain), Describe(recorded));

  ASSERT_OK_AND_ASSIGN(const std::vector<history::Operation> operations, history::Read(history, "history"));
  EXPECT_EQ(operations.size(), plain.operations());
  EXPECT_TRUE(history::CheckHistory(operations).linearizable());
  EXPECT_THAT(trace.str(), HasSubstr(R"("event":"power.off")"));

  ++scenario.seed;
  EXPECT_NE(runner::Run(scenario).digest, plain.digest);
}

TEST(Runner, StrikeIsToldWithItsTimesAndWhatItHit) {
  const Result result = runner::Run(Small({"fault.0={kind='crash', target='all', at='2s', for='1s'}"}));
  EXPECT_THAT(Failures(result), IsEmpty());
  ASSERT_EQ(result.strikes.size(), 1);
  EXPECT_EQ(result.strikes[0].at, 2s);
  EXPECT_EQ(result.strikes[0].until, 3s);
  EXPECT_EQ(result.strikes[0].victims, "machines 0-8");
  EXPECT_THAT(result.strikes[0].held, Contains("9 tablets"));
  EXPECT_GE(result.counters.at("restarts"), 9 + 9 + 5 + 5 + 3);
  EXPECT_GE(result.counters.at("tablet_recoveries"), 9);
  EXPECT_GE(result.counters.at("lock_elections"), 1);
  EXPECT_GT(result.longest_outage, 1s);
}

TEST(Runner, EveryFigureIsMeasuredAndCanBeBounded) {
  const Result result = runner::Run(Small({"expect={min_ok=1, max_p50='1ns', min_splits=1, max_restarts=0}"}));
  EXPECT_THAT(Failures(result), ::testing::MatchesRegex("expectations: max_p50 is 1ns, but the run gave [0-9.]+[um]s\n"
                                                        "min_splits is 1, but the run gave 0\n"));

  Result ones{.simulated = 1s, .events = 1, .messages = 1, .ok = 1, .failed = 1, .unknown = 1, .strikes = {{}}};
  ones.p50 = ones.p99 = ones.max_latency = ones.longest_outage = ones.write_p99 = ones.vacancy = ones.takeover = 1s;
  ones.write_slowdown = ones.imbalance = 1;
  for (const auto& [gauge, value] : result.gauges) ones.gauges[gauge] = 1;
  for (const auto& [counter, count] : result.counters) ones.counters[counter] = 1;
  for (const spec::Figure& figure : spec::Figures()) EXPECT_EQ(ones.Measure(figure.name), 1) << figure.name;
}

TEST(Runner, FaultsWaitForTheClusterEvenWithNoWorkload) {
  const Result result = runner::Run(Small({"workload=[]", "fault.0={kind='crash', target='all'}"}));
  EXPECT_THAT(Failures(result), IsEmpty());
  EXPECT_THAT(result.strikes.at(0).held, Contains("the root tablet"));
}

TEST(Runner, ServiceAloneHasOnlyItsOwnProcessesAndChecks) {
  for (const auto& [services, leader, absent] :
       {std::tuple("lock", "lock", "spread"), std::tuple("files", "file", "one-lock-holder")}) {
    const Result result = runner::Run(Small({"workload=[]", std::string("cluster.services=") + services,
                                             "cluster.spares=2", "fault.0={kind='crash', target='all'}"}));
    EXPECT_THAT(Failures(result), IsEmpty());
    EXPECT_THAT(result.strikes.at(0).held, ::testing::ElementsAre(HasSubstr(leader)));
    EXPECT_EQ(result.counters.at("restarts"), 5 + 2 + (services == std::string("files") ? 9 : 0));
    EXPECT_EQ(std::ranges::count(result.checks, absent, &Verdict::name), 0);
  }
}

TEST(Runner, BeyondTheDriftBoundTwoHoldersAreCaughtAndWithinItThereAreNone) {
  const Result beyond = runner::Run(spec::Load("two-holders").value());
  EXPECT_TRUE(beyond.beyond_budget);
  EXPECT_THAT(Failures(beyond), HasSubstr("two clients believe that they hold the lock"));
  const Result within = runner::Run(spec::Load("two-holders", {"fault.0.rate=-0.01"}).value());
  EXPECT_FALSE(within.beyond_budget);
  EXPECT_THAT(Failures(within), IsEmpty());
}

TEST(Runner, RunCanStopAtItsFirstFailure) {
  const spec::Scenario scenario = Small({"bug=increment-applied-twice", "duration=1h", "workload.0.kind=counter",
                                         "fault.0={kind='packet-loss', target='clients', rate=0.2}"});
  const Result result = runner::Run(scenario, {.stop_at_failure = true});
  EXPECT_FALSE(result.passed());
  EXPECT_LT(result.simulated, 10min);
}

TEST(Runner, ClusterThatCannotBootFailsACheck) {
  // Every replica gives up on its disk before a sync can finish.
  const Result result = runner::Run(Small({"cluster.disk_sync_latency=1s", "settings.paxos_disk_timeout=100ms"}));
  EXPECT_THAT(Failures(result), HasSubstr("boot: "));
}

TEST(Runner, ClusterThatCannotRecoverFailsACheck) {
  const Result result = runner::Run(Small({"fault.0={kind='disk-loss', target='all', at='2s'}"}));
  EXPECT_FALSE(result.passed());
  EXPECT_TRUE(result.beyond_budget);
}

TEST(Runner, ProbesMayBeReachedByNearbySeedsButNotByNone) {
  spec::Scenario scenario{.seed = 10, .expect = {.probes = {"early", "late"}}};
  const Result first{.probes = {{"early", 1}}};
  const auto reached_at = [](uint64_t seed, bool passes = true) {
    return [=](const spec::Scenario& nearby) {
      return nearby.seed == seed ? Result{.checks = {{"durability", passes}}, .probes = {{"late", 1}}} : Result{};
    };
  };
  EXPECT_TRUE(CheckProbes(scenario, first, reached_at(13)).passed);
  EXPECT_THAT(CheckProbes(scenario, first, reached_at(13, false)).detail, HasSubstr("failed durability"));
  const Verdict stale = CheckProbes(scenario, first, reached_at(100));
  EXPECT_FALSE(stale.passed);
  EXPECT_THAT(stale.detail, HasSubstr("stale: seeds 10 to 17 never reach late"));
}

std::string NameOfCase(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == ':'; }, '_');
  return name;
}

using Loss = ::testing::TestWithParam<std::string>;

TEST_P(Loss, RowsAreServedAgainWithinTheBound) {
  const std::string bound = GetParam().starts_with("pdu") ? "15s" : "8s";
  for (const std::string at : {"0s", "3s"}) {  // Before and after the clients have cached where rows are.
    const Result result = runner::Run(Small({"duration=22s", "fault.0.kind=power-loss", "fault.0.at=" + at,
                                             "fault.0.target=" + GetParam(), "expect.max_outage=" + bound}));
    EXPECT_THAT(Failures(result), IsEmpty()) << "at " << at;
    EXPECT_EQ(result.strikes.size(), 1);
  }
}

INSTANTIATE_TEST_SUITE_P(Large, Loss,
                         ::testing::Values("role:master", "role:lock-leader", "role:file-leader", "role:root-tablet",
                                           "role:busiest-tablet", "pdu:0", "pdu:1", "pdu:2"),
                         NameOfCase);

using ShippedFault = ::testing::TestWithParam<std::string>;

TEST_P(ShippedFault, PassesWithSplitsCompactionsAndRecoveries) {
  const Result result = runner::Run(spec::Load(GetParam()).value());
  EXPECT_THAT(Failures(result), IsEmpty());
  EXPECT_FALSE(result.beyond_budget);
  for (const char* counter : {"splits", "compactions", "tablet_recoveries"}) {
    EXPECT_GT(result.counters.at(counter), 0) << counter;
  }
}

INSTANTIATE_TEST_SUITE_P(Large, ShippedFault,
                         ::testing::Values("pdu-loss", "rack-failure", "flaky-disks", "blackout", "zombie-server"),
                         NameOfCase);

// Each states its claim under [expect].
using LargeShippedClaim = ::testing::TestWithParam<std::string>;

TEST_P(LargeShippedClaim, Holds) {
  const spec::Scenario scenario = spec::Load(GetParam()).value();
  Result result = runner::Run(scenario);
  result.checks.push_back(CheckProbes(scenario, result, [](const spec::Scenario& next) { return runner::Run(next); }));
  EXPECT_THAT(Failures(result), IsEmpty());
  EXPECT_THAT(result.checks, Contains(::testing::Field(&Verdict::name, "expectations")));
}

INSTANTIATE_TEST_SUITE_P(Large, LargeShippedClaim,
                         ::testing::Values("slow-disk", "master-down", "planned-move", "big-recovery", "hot-range"),
                         NameOfCase);

TEST(LargeRun, SteadyLoadMeetsNoOutageAndNoElection) {
  const Result result = runner::Run(spec::Load("steady", {"duration=200ms", "workload.0.rows=500"}).value());
  EXPECT_THAT(Failures(result), IsEmpty());
  EXPECT_EQ(result.availability, 1);
  EXPECT_EQ(result.counters.at("lock_elections") + result.counters.at("master_elections"), 0);
}

// Which rows the read-back got an answer for.
struct ReadBack : history::Sink {
  std::map<std::string, bool> served;

  void Finish(const history::Operation& operation) override {
    if (operation.purpose == history::Purpose::kReadBack)
      served[operation.row] |= operation.outcome == history::Outcome::kOk;
  }
};

TEST(Runner, PastTheStorageBudgetLostRowsAreNamedAndTheRestAreServed) {
  const spec::Scenario scenario = spec::Load("lost-chunk").value();
  ReadBack read_back;
  const Result result = runner::Run(scenario, {.sinks = {&read_back}});
  EXPECT_TRUE(result.beyond_budget);
  EXPECT_THAT(Failures(result), ::testing::Not(HasSubstr("linearizability: ")));

  std::vector<std::string> lost;
  for (const auto& [row, served] : read_back.served) {
    if (!served) lost.push_back(row);
  }
  ASSERT_THAT(lost, ::testing::Not(IsEmpty()));
  EXPECT_THAT(Failures(result), HasSubstr(lost.front()));
  EXPECT_GT(read_back.served.size() - lost.size(), scenario.workloads[0]->options.rows / 2);
}

}  // namespace
}  // namespace tabletop::runner
