#include "scenarios/spec/scenario_file.h"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <set>

#include "engine/runtime/seam.h"
#include "faults/kind.h"
#include "faults/random_fault.h"
#include "scenarios/spec/shipped.h"
#include "tests/support/assertions.h"

namespace tabletop::spec {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kSample = R"(description = "One PDU of three fails"
duration = "1h30m"
seed = 7

[cluster]
pdus = 4
disk_sync_latency = "2ms"

[settings]
session_lease = "90s"
memtable_size = "16KiB"

[[workload]]
kind = "register"
rate = 50

[[fault]]
name = "east"
kind = "packet-loss"
target = ["pdu:1", "role:master"]
rate = 1.0
at = "60s"
for = "1m..6m"

[expect]
max_outage = "15s"
min_splits = 2
)";

// The scenario in its one canonical form, or the error.
std::string Read(const std::string& text, const std::vector<std::string>& overrides = {}) {
  const absl::StatusOr<Scenario> scenario = Parse(text, "a.toml", overrides);
  return scenario.ok() ? Format(*scenario) : std::string(scenario.status().message());
}

std::string SampleWith(const std::string& from, const std::string& to) {
  EXPECT_THAT(kSample, HasSubstr(from));
  return absl::StrReplaceAll(kSample, {{from, to}});
}

std::string Repeated(const std::string& text, size_t times) {
  std::string whole;
  while (times-- > 0) whole += text;
  return whole;
}

auto IsError(const std::string& place, const std::string& words) {
  return AllOf(StartsWith(place + ": "), HasSubstr(words));
}

TEST(ScenarioFile, EachKeyReachesItsField) {
  ASSERT_OK_AND_ASSIGN(const Scenario scenario, Parse(kSample, "a.toml"));
  EXPECT_EQ(scenario.description, "One PDU of three fails");
  EXPECT_EQ(scenario.duration, 90min);
  EXPECT_EQ(scenario.seed, 7);
  EXPECT_EQ(scenario.cluster.machines(), 32);
  EXPECT_EQ(scenario.cluster.hardware.disk_sync_latency, 2ms);
  EXPECT_EQ(scenario.settings.lock.session_lease, 90s);
  EXPECT_EQ(scenario.settings.tablet.memtable_size, 16 * kKiB);
  EXPECT_EQ(scenario.workloads.at(0)->options.rate, "50");
  EXPECT_EQ(scenario.faults.at(0).target.Format(), "pdu:1, role:master");
  EXPECT_EQ(scenario.faults.at(0).lasts, (faults::Span{1min, 6min}));
  EXPECT_EQ(scenario.expect.bounds.at(0).key(), "max_outage");
  EXPECT_EQ(scenario.expect.bounds.at(0).value, 15);
}

TEST(ScenarioFile, FilesAsPeopleSaveThemMeanTheSame) {
  const std::string clean = Read(kSample);
  ASSERT_THAT(clean, StartsWith("description"));
  EXPECT_EQ(Read(SampleWith("\n", "\r\n")), clean);
  EXPECT_EQ(Read(std::string("\xEF\xBB\xBF") + kSample), clean);
  EXPECT_EQ(Read(SampleWith("\n", " \t\n\n  ")), clean);
  EXPECT_EQ(Read(SampleWith("90s", "90 s")), clean);
  EXPECT_EQ(Read(SampleWith("1h30m", "1.5h")), clean);
  EXPECT_EQ(Read(SampleWith("rate = 1.0", "rate = 1")), clean);
  EXPECT_EQ(Read(SampleWith("rate = 50", "rate = 50.0")), clean);
  EXPECT_EQ(Read(SampleWith("pdus = 4", "pdus = \"4\"")), clean);
  EXPECT_EQ(Read(SampleWith("\"16KiB\"", "16_384")), clean);
}

TEST(ScenarioFile, ErrorsGiveTheLineTheCauseAndTheCure) {
  EXPECT_EQ(Read(SampleWith("packet-loss", "powerloss")),
            R"(a.toml:19: unknown fault kind "powerloss"; did you mean "power-loss"?)");
  EXPECT_THAT(Read(SampleWith("duration", "duratoin")), IsError("a.toml:2", R"(did you mean "duration"?)"));
  EXPECT_THAT(Read(SampleWith("1h30m", "-5m")), IsError("a.toml:2", "negative"));
  EXPECT_THAT(Read(SampleWith("\"1h30m\"", "90")), IsError("a.toml:2", "a number and a unit"));
  EXPECT_THAT(Read(SampleWith("\"1h30m\"", "5m")), IsError("a.toml:2", "in quotes"));
  EXPECT_THAT(Read(SampleWith("seed = 7", "seed = -7")), IsError("a.toml:3", "whole number"));
  EXPECT_THAT(Read(SampleWith("seed = 7", "bug = \"no-such\"")), IsError("a.toml:3", "no-such"));
  EXPECT_THAT(Read(SampleWith("pdus = 4", "pdus = [4]")), IsError("a.toml:6", "single value"));
  EXPECT_THAT(Read(SampleWith("session_lease", "sesion_lease")), IsError("a.toml:10", R"("session_lease"?)"));
  EXPECT_THAT(Read(SampleWith("[[workload]]", "[workload]")), IsError("a.toml:13", "[[workload]]"));
  EXPECT_THAT(Read(SampleWith("kind = \"register\"", "")), IsError("a.toml:13", "no kind"));
  EXPECT_THAT(Read(SampleWith("register", "registre")), IsError("a.toml:14", R"("register"?)"));
  EXPECT_THAT(Read(SampleWith("rate = 50", "rate = \"fast\"")), IsError("a.toml:15", "max"));
  EXPECT_THAT(Read(SampleWith("pdu:1", "pdu:4")), IsError("a.toml:20", "does not exist"));
  EXPECT_THAT(Read(SampleWith("\"60s\"", "\"2h\"")), IsError("a.toml:22", "never strike"));
  EXPECT_THAT(Read(SampleWith("min_splits", "min_split")), IsError("a.toml:27", R"("min_splits"?)"));
  EXPECT_THAT(Read(SampleWith("min_splits = 2", "probes = [\"none\"]")), IsError("a.toml:27", "unknown probe"));
}

TEST(ScenarioFile, ClusterMustHaveRoomForItsRoles) {
  EXPECT_THAT(Read("[cluster]\nracks = [[2], [2]]"), IsError("a.toml:1", "too few machines: the lock cell needs 5"));
  EXPECT_THAT(Read("[cluster]\nlock_machines = [1, 24]"), IsError("a.toml:2", "machine 24 does not exist"));
  EXPECT_THAT(Read("[cluster]\nmaster_machines = [1, 1]"), IsError("a.toml:2", "twice"));
  EXPECT_THAT(Read("[cluster]\nracks = [[9], []]"), IsError("a.toml:2", "each PDU needs a rack"));
  EXPECT_THAT(Read("[cluster]\npdus = 2\nracks = [[9]]"), IsError("a.toml:2", "keep one"));
}

TEST(ScenarioFile, PassingALimitIsRefused) {
  EXPECT_THAT(Read("[cluster]\npdus = 20000\nracks_per_pdu = 20000"), IsError("a.toml:1", "the limit is 20000"));
  EXPECT_THAT(Read(Repeated("[[workload]]\nkind = 'register'\n", kMaxWorkloads + 1)), HasSubstr("the limit is 64"));
  EXPECT_THAT(Read(Repeated("[[workload]]\nkind = 'register'\nrows = 6000000\n", 2)), IsError("a.toml:6", "limit"));
  EXPECT_THAT(Read(Repeated("[[fault]]\nkind = 'crash'\n", kMaxFaults + 1)), HasSubstr("the limit is 10000"));
  EXPECT_THAT(Read("duration = '10d'\n[[fault]]\nkind = 'crash'\nevery = '1ms'"), IsError("a.toml:4", "arrivals"));
  EXPECT_THAT(Read("[[workload]]\nkind = 'register'\nrows = 3000\nvalue_size = '1MiB'\npreload = true"),
              IsError("a.toml:5", "the limit is 2GiB"));
  EXPECT_THAT(Read(std::string(kMaxFileSize + 1, '\n')), IsError("a.toml", "limit of 4MiB"));
  EXPECT_THAT(Read(Repeated("a.", 500'000) + "a = 1"), StartsWith("a.toml:1: "));
}

TEST(ScenarioFile, OverrideIsTheSameAsAnEdit) {
  EXPECT_EQ(Read(kSample, {"cluster.pdus=5"}), Read(SampleWith("pdus = 4", "pdus = 5")));
  EXPECT_EQ(Read(kSample, {"workload.0.rate=max"}), Read(SampleWith("rate = 50", "rate = 'max'")));
  EXPECT_EQ(Read(kSample, {"fault.0.target=['pdu:2', 'role:master']"}), Read(SampleWith("pdu:1", "pdu:2")));
  EXPECT_EQ(Read("", {"fault.0.kind=crash", "fault.0.at = 5s"}), Read("[[fault]]\nkind = 'crash'\nat = '5s'"));
}

TEST(ScenarioFile, ErrorInAnOverrideNamesIt) {
  EXPECT_THAT(Read(kSample, {"cluster.pdu=5"}), IsError("--set cluster.pdu=5", R"("pdus"?)"));
  EXPECT_THAT(Read(kSample, {"pdus"}), IsError("--set pdus", "KEY=VALUE"));
  EXPECT_THAT(Read(kSample, {"workload.2.rate=1"}), IsError("--set workload.2.rate=1", "the file has 1"));
  EXPECT_THAT(Read(kSample, {"seed.x=1"}), IsError("--set seed.x=1", "not a table"));
  EXPECT_THAT(Read(kSample, {"cluster.pdus=1"}), IsError("a.toml:20", "(with --set cluster.pdus=1)"));
}

TEST(ScenarioFile, FormatKeepsEveryValue) {
  for (uint64_t seed = 1; seed <= 30; ++seed) {
    Random random(seed);
    Scenario scenario{.description = "\"Quoted\", \\, \n, \x1b and é", .duration = 10min, .seed = random.Next()};
    scenario.cluster.racks = {{3, 1}, {2}, {4}};
    scenario.cluster.seats.master = {9, 0};
    scenario.cluster.hardware.jitter = random.Fraction();
    scenario.settings.Randomize(random);
    scenario.nudges.emplace(seam::kDeclared<SiteKind::kNudge, "test.nudge">, random.Fraction());
    scenario.expect = {{{Bound::Side::kMin, "availability", random.Fraction()}, {Bound::Side::kMax, "p99", 0.25}},
                       2s,
                       {std::string(seam::kDeclared<SiteKind::kProbe, "test.probe">)}};
    for (const workloads::Kind& kind : workloads::Kinds()) {
      scenario.workloads.emplace_back(*workloads::Make(kind.name))->Randomize(random, scenario.duration, 1000);
    }
    for (const faults::Kind* kind : faults::Kinds()) {
      scenario.faults.push_back(faults::RandomFault(*kind, scenario.cluster.topology(), scenario.duration, random));
    }

    ASSERT_OK_AND_ASSIGN(const Scenario read, Parse(Format(scenario), "a.toml"));
    EXPECT_EQ(Format(read), Format(scenario));
    EXPECT_EQ(read.description, scenario.description);
    EXPECT_EQ(read.seed, scenario.seed);
    EXPECT_EQ(read.cluster.racks, scenario.cluster.racks);
    EXPECT_EQ(read.cluster.seats.master, scenario.cluster.seats.master);
    EXPECT_EQ(read.cluster.hardware.jitter, scenario.cluster.hardware.jitter);
    EXPECT_EQ(read.settings.files.chunk_size, scenario.settings.files.chunk_size);
    EXPECT_EQ(read.nudges, scenario.nudges);
    EXPECT_EQ(read.workloads.back()->options.rows, scenario.workloads.back()->options.rows);
    EXPECT_TRUE(read.faults == scenario.faults) << Format(scenario);
    EXPECT_EQ(read.expect.bounds.at(0).value, scenario.expect.bounds.at(0).value);
    EXPECT_EQ(read.expect.probes, scenario.expect.probes);
  }
}

TEST(ScenarioFile, KeyThatIsSpeltOutStaysPinnedEvenAtItsDefault) {
  ASSERT_OK_AND_ASSIGN(const Scenario scenario, Parse(Read("random = ['cluster']\n[cluster]\npdus = 3"), "a.toml"));
  EXPECT_TRUE(scenario.random.cluster);
  EXPECT_FALSE(scenario.random.faults);
  EXPECT_THAT(scenario.pinned, ElementsAre("cluster.pdus"));
}

TEST(ScenarioFile, ShippedScenarioIsItsFileUnderItsName) {
  ASSERT_GE(Shipped().size(), 7);
  for (const ShippedScenario& shipped : Shipped()) {
    const std::string name(shipped.name);
    ASSERT_OK_AND_ASSIGN(const Scenario by_name, Load(name));
    ASSERT_OK_AND_ASSIGN(const Scenario by_path, Load(TABLETOP_SOURCE_DIR "/scenarios/" + name + ".toml"));
    EXPECT_EQ(Format(by_name), Format(by_path));
  }
  EXPECT_THAT(std::string(Load("pdu-los").status().message()), HasSubstr(R"(did you mean "pdu-loss"?)"));
  EXPECT_THAT(std::string(Load("no/such.toml").status().message()), IsError("no/such.toml", "No such file"));
}

TEST(Cluster, NoPduHoldsAMajorityOfAnyRole) {
  const Cluster cluster;
  const Seats seats = cluster.Place();
  for (const SeatKey& role : kSeatKeys) {
    std::multiset<uint32_t> pdus;
    for (const sim::MachineIndex machine : seats.*role.machines)
      pdus.insert(cluster.topology().LocationOf(machine).pdu);
    EXPECT_EQ(pdus.size(), role.usual_count);
    for (const uint32_t pdu : pdus) EXPECT_LE(pdus.count(pdu), role.usual_count / 2) << role.name;
  }
}

}  // namespace
}  // namespace tabletop::spec
