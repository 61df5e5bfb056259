#include <gmock/gmock.h>

#include "scenarios/runner/run.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::runner {
namespace {

Result RunWithFaults(const std::string& faults) {
  const std::string text = R"(duration = "100s"
                              cluster = {pdus = 3, racks_per_pdu = 1, machines_per_rack = 4}
                              workload = [{kind = "register", clients = 6, rate = 20, rows = 36, tablets = 12}]
                              fault = [)" +
                           faults + "]";
  return runner::Run(spec::Parse(text, "accounted").value());
}

Account::Cause CauseNamed(const Result& result, const std::string& fault) {
  const auto found = std::ranges::find(result.account.causes, fault, &Account::Cause::fault);
  return found == result.account.causes.end() ? Account::Cause{} : *found;
}

TEST(Account, OfAQuietRunIsEmpty) {
  const Result result = RunWithFaults("");
  EXPECT_EQ(result.Nines(), std::nullopt);
  EXPECT_TRUE(result.account.causes.empty());
  EXPECT_FALSE(result.account.closest_call.has_value());
  EXPECT_EQ(result.account.peak_repair, 0);
}

TEST(Account, LostTimeGoesToTheFaultThatCostItAndAddsUpToTheAvailability) {
  const Result result = RunWithFaults(R"(
      {name = "bystander", kind = "clock-jump", target = "all"},
      {name = "server", kind = "crash", target = "role:busiest-tablet", at = "10s"},
      {name = "names", kind = "dns-outage", target = ["all", "clients"], at = "11s"},
      {name = "router", kind = "partition", target = "clients", peer = "all", at = "60s", for = "20s"})");
  EXPECT_EQ(result.account.causes.front().fault, "router");
  EXPECT_NEAR(Seconds(CauseNamed(result, "router").downtime), 20, 2);
  EXPECT_GT(CauseNamed(result, "server").downtime, 100ms);
  EXPECT_LT(CauseNamed(result, "server").downtime, 7s);
  for (const char* innocent : {"bystander", "names"}) {
    EXPECT_EQ(CauseNamed(result, innocent).strikes, 1);
    EXPECT_EQ(CauseNamed(result, innocent).operations, 0);
  }
  Duration downtime{};
  for (const Account::Cause& cause : result.account.causes) downtime += cause.downtime;
  EXPECT_NEAR(Seconds(downtime) / 100, 1 - result.availability, 0.001);
  EXPECT_NEAR(result.Nines().value(), 0.6, 0.1);
}

TEST(Account, ClosestCallIsTheLossThatLeftLeastAndWithheldOnesAreCounted) {
  const Result result = RunWithFaults(R"(
      {kind = "disk-loss", target = "machine:0", at = "10s", for = "1s"},
      {kind = "power-loss", target = "pdu:1", at = "50s", for = "10s"},
      {kind = "disk-loss", target = "pdu:2", at = "50001ms", for = "1s"},
      {kind = "disk-loss", target = "all", at = "90s", keep_budget = true})");
  ASSERT_TRUE(result.account.closest_call.has_value());
  const checks::CloseCall& call = *result.account.closest_call;
  EXPECT_EQ(call.at, 50001ms);
  EXPECT_EQ(std::tuple(call.needed, call.intact, call.powered), std::tuple(2, 2, 1));
  EXPECT_EQ(result.account.withheld, 1);
  EXPECT_GT(result.account.peak_repair, 0);
  EXPECT_LE(result.account.peak_repair, result.counters.at("repair_bytes"));
}

TEST(Account, OfTwoSitesHasTheBusiestMinuteOfEither) {
  const std::string text = R"(duration = "30s"
                              cluster = {sites = 2, pdus = 3, racks_per_pdu = 1, machines_per_rack = 2}
                              workload = [{kind = "replicated", rate = 5}]
                              fault = [{kind = "disk-loss", site = 1, target = "machine:0", at = "5s", for = "1s"}])";
  const Result result = runner::Run(spec::Parse(text, "accounted").value());
  EXPECT_GT(result.account.peak_repair, 0);
  EXPECT_LE(result.account.peak_repair, result.counters.at("repair_bytes"));
}

TEST(Account, OfTheShippedYearsHasACauseForEachRowThatStruck) {
  for (const char* name : {"first-year", "bad-week"}) {
    const spec::Scenario scenario = spec::Load(name, {"cluster.racks_per_pdu=1", "cluster.machines_per_rack=4",
                                                      "workload.0.tablets=4",    "workload.0.rows=20",
                                                      "workload.0.rate=1",       "duration=20m",
                                                      "fault.0.at=0s",           "fault.0.for=1m",
                                                      "fault.1.at=3m",           "fault.1.for=1m",
                                                      "fault.2.at=5m",           "fault.2.warning=1m",
                                                      "fault.2.for=1m",          "fault.3.at=8m",
                                                      "fault.3.roll=10s",        "fault.3.for=10s",
                                                      "fault.11.every=2m",       "fault.11.for=1m",
                                                      "fault.12.every=2m",       "fault.12.for=1m"})
                                        .value();
    const Result result = runner::Run(scenario);
    EXPECT_TRUE(result.passed()) << name;
    EXPECT_GT(CauseNamed(result, "machine-failure").strikes, 0) << name;
    EXPECT_GT(CauseNamed(result, "disk-failure").strikes, 0) << name;
  }
}

}  // namespace
}  // namespace tabletop::runner
