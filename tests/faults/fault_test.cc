// Reading, checking, writing and making up faults.
#include "faults/fault.h"

#include <set>

#include "faults/kind.h"
#include "faults/random_fault.h"
#include "tests/faults/testbed.h"

namespace tabletop::faults {
namespace {

using ::testing::HasSubstr;

// Empty if there is none.
std::string ComplaintAbout(const std::string& text) {
  const absl::StatusOr<Fault> fault = ReadFault(text);
  if (!fault.ok()) return std::string(fault.status().message());
  const std::optional<Fault::Objection> objection = fault->Review({2, 2, 2});
  return objection ? objection->reason : "";
}

TEST(Fault, BadInputIsRefusedWithItsCauseAndCure) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"powerloss", R"(unknown fault kind "powerloss"; did you mean "power-loss"?)"},
      {"crash; rate=0.1", R"(unknown key "rate" for a crash fault)"},
      {"crash; process=tabletserver", R"(did you mean "tablet-server"?)"},
      {"crash; at=-1s", "at: -1s is negative"},
      {"crash; for=2s..1s", "runs backwards"},
      {"crash; for=1s..", "is not a duration"},
      {"crash; every=0s", "must be from 1ms"},
      {"crash; times=2", "add `every` or `on`"},
      {"crash; skip=2", "name one with `on`"},
      {"crash; after=1s", "name one with `on`"},
      {"crash; target=trigger", "name the event with `on`"},
      {"crash; on=tablet.split; every=1s", "not both"},
      {"crash; on=tablet.spilt", R"(did you mean "tablet.split"?)"},
      {"crash; on=probe:nowhere", "unknown probe"},
      {"crash; target=pdu:2", "the cluster has pdu:0 to pdu:1"},
      {"crash; target=rack:0, machine:8", "the cluster has machine:0 to machine:7"},
      {"crash; target=machines:9", "the cluster has 8 machines"},
      {"crash; target=machines:0", "is not a target"},
      {"crash; target=machines:nan%", "is not a target"},
      {"crash; target=rack:-1", R"(write "rack:0" or "rack:random")"},
      {"crash; target=all:1", R"(write "all" alone)"},
      {"crash; target=role:mastre", R"(did you mean "master"?)"},
      {"crash; target=", "unknown target"},
      {"partition; peer=rack:4", R"(peer "rack:4" does not exist)"},
      {"packet-loss; rate=1.5", "must be from 0 to 1"},
  };
  for (const auto& [text, complaint] : cases) EXPECT_THAT(ComplaintAbout(text), HasSubstr(complaint)) << text;
}

TEST(Fault, EveryKindIsValidWithNoOtherKey) {
  EXPECT_EQ(Kinds().size(), 17);
  for (const Kind* kind : Kinds()) EXPECT_EQ(ComplaintAbout(std::string(kind->name)), "");
}

TEST(Fault, ReadsRangesAndListsWithLooseSpacing) {
  ASSERT_OK_AND_ASSIGN(const Fault fault, ReadFault("pause; for=90 s .. 1.5h; target= pdu : 1,machines:5% "));
  EXPECT_EQ(fault.lasts, (Span{90s, 90min}));
  EXPECT_EQ(fault.target.Format(), "pdu:1, machines:5%");
}

TEST(RandomFault, IsValidAndReadsBackFromItsEntries) {
  Random random(1);
  std::set<std::string_view> keys;
  for (int round = 0; round < 30; ++round) {
    const sim::Topology topology(1 + round % 3, 1 + round % 2, 1 + round % 5);
    for (const Kind* kind : Kinds()) {
      const Fault fault = RandomFault(*kind, topology, round * 5s, random);
      std::string text = fault.kind;
      for (const Fault::Entry& entry : fault.Entries()) {
        keys.insert(entry.key);
        if (entry.key != "kind") text.append("; ").append(entry.key).append("=").append(entry.value);
      }
      ASSERT_OK_AND_ASSIGN(const Fault read, ReadFault(text));
      EXPECT_TRUE(read == fault && fault.keep_budget && !fault.Review(topology)) << text;
      EXPECT_TRUE(kind->harms == Kind::Harms::kAnyMachine || !fault.target.Has(Target::Form::kClients)) << text;
    }
  }
  EXPECT_THAT(keys, ::testing::IsSupersetOf(
                        {"at", "every", "on", "skip", "after", "times", "for", "roll", "flap", "peer", "process"}));
}

TEST(RandomFault, AllKindsAtOnceStayInBudgetAndLeaveNoTraceOnceLifted) {
  size_t strikes = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Testbed bed(seed);
    Random random(seed);
    std::vector<Fault> faults;
    for (const Kind* kind : Kinds()) faults.push_back(RandomFault(*kind, bed.simulator.topology(), 1min, random));
    bed.injector.Start(faults);
    bed.RunFor(1min);
    bed.injector.LiftAll();
    bed.RunFor(2s);
    strikes += bed.injector.strikes().size();
    EXPECT_EQ(bed.injector.budget_excess(), "");
    for (const sim::MachineIndex machine : Testbed::kEveryMachine) {
      sim::Process& process = bed.At(machine);
      ASSERT_TRUE(process.running() && !process.paused()) << "seed " << seed;
      EXPECT_LT(abs(process.env().WallNow() - bed.simulator.director().env().WallNow()), 1s);
      EXPECT_OK(test::Await(process, process.env().disk().Create("a")));
      EXPECT_EQ(bed.Send(machine, 0).size(), 1);
    }
  }
  EXPECT_GT(strikes, 20 * Kinds().size());
}

}  // namespace
}  // namespace tabletop::faults
