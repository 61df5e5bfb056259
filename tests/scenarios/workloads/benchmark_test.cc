// The papers' benchmarks, and the keys of [cluster] that they need.
#include "scenarios/workloads/benchmark.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "scenarios/runner/experiment.h"
#include "scenarios/spec/scenario_file.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/connection.h"

namespace tabletop::workloads {
namespace {

using ::testing::AllOf;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::Lt;

constexpr const char* kSmallBenchmark = R"(duration = "3s"
cluster = {pdus = 3, racks_per_pdu = 1, machines_per_rack = 2, hardware = "2006", cores = 1, page_cache_hits = 1}
workload = [{kind = "random-reads", clients = 2, in_flight = 2, rows = 300, value_size = 100, length = "50ms"}])";

spec::Scenario SmallBenchmark(const std::vector<std::string>& overrides = {}) {
  return spec::Parse(kSmallBenchmark, "test.toml", overrides).value();
}

std::string FirstComplaint(const runner::Result& result) {
  return result.passed() ? "" : result.FirstFailure()->detail;
}

// Runs a benchmark, with `meddle` as one more client from the start.
runner::Result RunMeddledWith(std::string_view kind, Task<> (*meddle)(Connection&)) {
  runner::Experiment experiment(SmallBenchmark({fmt::format("workload.0.kind={}", kind)}));
  EXPECT_EQ(experiment.Boot(), absl::OkStatus());
  const auto program = [&](Env& env) -> Task<> {
    rpc::Endpoint endpoint(env, experiment.config().id);
    Connection connection(endpoint, experiment.config(), {}, "meddler");
    co_await meddle(connection);
  };
  experiment.simulator().AddProcess(0, "meddler", program, sim::Restart::kNever);
  experiment.AdvanceTo(experiment.origin() + experiment.scenario().duration);
  return experiment.Conclude();
}

Task<> ChangeFirstRow(Connection& connection, std::string table, std::vector<Mutation> mutations) {
  RowChange change{.row = "r0000000", .mutations = std::move(mutations)};
  EXPECT_TRUE((co_await connection.tables().Mutate(table, std::move(change), connection.env().Now() + 1s)).ok());
}

TEST(Benchmark, EveryKindPassesThroughACrashInItsLap) {
  for (const Kind& kind : BenchmarkKinds()) {
    const runner::Result result =
        runner::Run(SmallBenchmark({fmt::format("workload.0.kind={}", kind.name), "workload.0.rows=20",
                                    R"(fault.0={kind="crash", target="machine:1", at="1030ms"})"}));
    EXPECT_EQ(FirstComplaint(result), "") << kind.name;
    EXPECT_GT(result.Measure("throughput"), 0) << kind.name;
  }
}

TEST(Benchmark, NoticesWrongAndMissingData) {
  const auto garble = [](Connection& connection) { return ChangeFirstRow(connection, "long-scans", SetTo("wrong")); };
  EXPECT_THAT(FirstComplaint(RunMeddledWith("long-scans", garble)), HasSubstr("5 bytes that were not written there"));
  const auto erase = [](Connection& connection) { return ChangeFirstRow(connection, "long-scans", {DeleteRow{}}); };
  EXPECT_THAT(FirstComplaint(RunMeddledWith("long-scans", erase)), HasSubstr("row r0000000 is missing"));
  const auto swap = [](Connection& connection) -> Task<> {
    EXPECT_TRUE((co_await connection.files().Remove({"/file-reads/r0000000"})).ok());
    EXPECT_TRUE((co_await connection.files().Snapshot("/file-reads/r0000001", "/file-reads/r0000000")).ok());
  };
  EXPECT_THAT(FirstComplaint(RunMeddledWith("file-reads", swap)), HasSubstr("100 bytes that were not written there"));
}

// A read from memory is two messages, of a millisecond each.
TEST(Benchmark, ThroughputIsWhatTheServersCoresAllow) {
  for (const int cores : {1, 2}) {
    const runner::Result result = runner::Run(
        SmallBenchmark({fmt::format("cluster.cores={}", cores), "cluster.tablet_servers=1",
                        "cluster.message_cpu_time=1ms", "cluster.machines_per_rack=8", "cluster.spares=0",
                        "workload.0.groups=in-memory", "workload.0.in_flight=8", "workload.0.length=300ms"}));
    EXPECT_EQ(FirstComplaint(result), "");
    EXPECT_NEAR(result.Measure("throughput"), 500 * cores, 25 * cores);
  }
}

TEST(Benchmark, ThroughputOfAnOrdinaryWorkloadIsItsRate) {
  const runner::Result result = runner::Run(SmallBenchmark({R"(workload.0={kind="register", rate=100, rows=10})"}));
  EXPECT_NEAR(result.Measure("throughput"), 100, 15);
}

TEST(Benchmark, SingleKeysOverrideTheProfileWhereverTheyStandAndSurviveFormatting) {
  const spec::Scenario given = spec::Parse("[cluster]\ncores = 0\nhardware = 2006", "test.toml").value();
  for (const spec::Scenario& scenario : {given, spec::Parse(spec::Format(given), "test.toml").value()}) {
    EXPECT_EQ(scenario.cluster.hardware.cores, 0);
    EXPECT_EQ(scenario.cluster.hardware.link_bandwidth, 125'000'000);
  }
}

TEST(Benchmark, BadKeysNameTheCure) {
  const auto error = [](const std::vector<std::string>& overrides) {
    return spec::Parse(kSmallBenchmark, "test.toml", overrides).status().ToString();
  };
  EXPECT_THAT(error({"cluster.hardware=tody"}), HasSubstr("today"));
  EXPECT_THAT(error({"cluster.tablet_servers=7"}), HasSubstr("the cluster has 6"));
  EXPECT_THAT(error({"workload.0.kind=file-writes", "workload.0.rows=3"}), HasSubstr("give at least 4"));
}

TEST(LargeBenchmark, OneServerAndOneClientAreWithinTwiceThePapersFigures) {
  const std::pair<const char*, double> values_per_second[] = {
      {"bigtable-random-reads", 1212},     {"bigtable-memory-reads", 10811},     {"bigtable-random-writes", 8850},
      {"bigtable-sequential-reads", 4425}, {"bigtable-sequential-writes", 8547}, {"bigtable-scans", 15385},
      {"gfs-writes", 6.3e6 / kMiB},        {"gfs-appends", 6.0e6 / (256 * kKiB)}};
  for (const auto& [name, paper] : values_per_second) {
    const runner::Result result = runner::Run(spec::Load(name).value());
    EXPECT_EQ(FirstComplaint(result), "") << name;
    EXPECT_THAT(result.Measure("throughput"), AllOf(Gt(paper / 2), Lt(paper * 2))) << name;
  }
}

// One stream at 1 MiB a second, so each copy takes about a second.
TEST(LargeBenchmark, RepairTakesAsLongAsItsRateAllowsAndRescuesComeFirst) {
  const runner::Result result =
      runner::Run(spec::Load("gfs-repair", {"cluster.machines_per_rack=8", "workload.0.rows=24",
                                            "settings.repair_streams=1", "settings.repair_rate=1MiB", "duration=40s",
                                            R"(fault.0.target=["machine:6", "machine:7"])"})
                      .value());
  EXPECT_EQ(FirstComplaint(result), "");
  EXPECT_GT(result.Measure("rescues"), 0);
  EXPECT_NEAR(result.Measure("rescue_time") / result.Measure("rescues"), 1, 0.2);
  EXPECT_GT(result.Measure("repair_time"), result.Measure("rescue_time"));
}

}  // namespace
}  // namespace tabletop::workloads
