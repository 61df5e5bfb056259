#include "scenarios/checks/convergence.h"

#include <gmock/gmock.h>

#include "nodes/replication/events.h"
#include "scenarios/workloads/replicated.h"

namespace tabletop::checks {
namespace {

class ConvergenceTest : public testing::Test {
 protected:
  ConvergenceTest() {
    check_.NotePaired(0);
    check_.NotePaired(1);
  }

  static Cell Entry(const std::string& label, Timestamp stamp) { return {"journal", label, stamp, "."}; }

  void Acknowledge(size_t site, const std::string& label, Timestamp stamp, Mutation mutation) {
    const RowChange change{.row = "r", .mutations = {std::move(mutation), Append{"journal", label, "."}}};
    check_.Observe(site, Event(workloads::ChangeBegan{"t", label, change}));
    check_.Observe(site, Event(workloads::ChangeAcknowledged{"t", "r", label, {.cells = {Entry(label, stamp)}}}));
  }

  void GiveUp(size_t site, uint64_t from, uint64_t before, KeyRange rows = {}, std::string table = "t") {
    check_.Observe(site, Event(replication::GaveUp{std::move(table), std::move(rows), from, before}));
  }

  std::string Judge(std::vector<Cell> cells) const { return check_.Judge(0, {{"r", {"r", std::move(cells)}}}); }

  Convergence check_{"t", {{.name = "journal"}, {.name = "f"}, {.name = "one", .rule = Rule::MaxVersions(1)}}};
};

TEST_F(ConvergenceTest, WantsEveryAcknowledgedWriteThatNoLaterOneReplaced) {
  Acknowledge(1, "late", 20, SetCell{"f", "", 1, "late"});
  Acknowledge(0, "early", 10, SetCell{"f", "", 1, "early"});
  EXPECT_EQ(Judge({Entry("early", 10), Entry("late", 20), {"f", "", 1, "late"}}), "");
  EXPECT_THAT(Judge({Entry("early", 10), Entry("late", 20), {"f", "", 1, "early"}}), testing::HasSubstr("wrote last"));
  EXPECT_THAT(Judge({Entry("late", 20), {"f", "", 1, "late"}}), testing::HasSubstr("lacks journal:early"));
}

TEST_F(ConvergenceTest, WantsAnAcknowledgedWriteThatGaveNothingBack) {
  const RowChange change{.row = "r", .mutations = {SetCell{"journal", "blind", kServerTime, "."}}};
  check_.Observe(0, Event(workloads::ChangeBegan{"t", "blind", change}));
  check_.Observe(0, Event(workloads::ChangeAcknowledged{"t", "r", "blind"}));
  EXPECT_EQ(Judge({Entry("blind", 10)}), "");
  EXPECT_THAT(Judge({}), testing::HasSubstr("lacks all that blind wrote"));
}

TEST_F(ConvergenceTest, ExcusesADeletedCellOnlyIfAForgottenDeleteHadNotMetIt) {
  Acknowledge(1, "put", 10, SetCell{"f", "", 1, "value"});
  Acknowledge(0, "delete", 20, DeleteFamily{"f"});
  std::vector<Cell> cells = {Entry("put", 10), Entry("delete", 20), {"f", "", 1, "value"}};
  EXPECT_THAT(Judge(cells), testing::HasSubstr("was deleted"));
  GiveUp(0, 0, 100);
  EXPECT_EQ(Judge(cells), "");

  check_.Observe(0, Event(workloads::JournalRead{"t", "r", {{"put", 10}}}));
  Acknowledge(0, "again", 30, DeleteFamily{"f"});
  GiveUp(0, 0, 100);
  cells.push_back(Entry("again", 30));
  EXPECT_THAT(Judge(cells), testing::HasSubstr("was deleted"));
}

TEST_F(ConvergenceTest, ExcusesAVersionThatItsSitePushedOutOnlyOnceATabletHasGivenUp) {
  Acknowledge(1, "newer", 10, SetCell{"one", "", 5, "newer"});
  Acknowledge(0, "delete", 20, DeleteRow{});
  Acknowledge(0, "kept", 30, SetCell{"one", "", 2, "kept"});
  Acknowledge(1, "pushed", 40, SetCell{"one", "", 2, "pushed"});
  const std::vector<Cell> cells = {Entry("delete", 20), Entry("kept", 30), Entry("pushed", 40), {"one", "", 2, "kept"}};
  EXPECT_THAT(Judge(cells), testing::HasSubstr("pushed wrote last"));
  GiveUp(1, 0, 100);
  EXPECT_EQ(Judge(cells), "");
}

TEST_F(ConvergenceTest, ExcusesADeleteOnlyForTheRowsSiteAndStampsThatWereGivenUp) {
  GiveUp(0, 0, 100);  // Before it had the delete.
  Acknowledge(1, "put", 10, SetCell{"f", "", 1, "value"});
  Acknowledge(0, "delete", 20, DeleteFamily{"f"});
  GiveUp(0, 0, 100, {}, "another table");
  GiveUp(0, 0, 100, {"", "r"});
  GiveUp(0, 0, 100, {"s", ""});
  GiveUp(1, 0, 100);
  GiveUp(0, 0, 20);
  GiveUp(0, 21, 100);
  GiveUp(0, 11, 100);  // The write was settled, so the delete had met it.
  const std::vector<Cell> cells = {Entry("put", 10), Entry("delete", 20), {"f", "", 1, "value"}};
  EXPECT_THAT(Judge(cells), testing::HasSubstr("was deleted"));
  GiveUp(0, 10, 21, {"r", "s"});
  EXPECT_EQ(Judge(cells), "");
}

TEST_F(ConvergenceTest, ExcusesALostVersionOnlyForTheRowsSiteAndStampsThatWereGivenUp) {
  GiveUp(1, 0, 100);  // Before it had the versions.
  Acknowledge(1, "newer", 10, SetCell{"one", "", 5, "newer"});
  Acknowledge(0, "delete", 20, DeleteFamily{"one"});
  Acknowledge(1, "pushed", 30, SetCell{"one", "", 2, "pushed"});
  GiveUp(1, 0, 100, {"s", ""});
  GiveUp(0, 11, 100);
  GiveUp(1, 0, 30);
  GiveUp(1, 21, 100);  // The delete was settled, so nothing pushed the version out.
  const std::vector<Cell> cells = {Entry("newer", 10), Entry("delete", 20), Entry("pushed", 30)};
  EXPECT_THAT(Judge(cells), testing::HasSubstr("lacks one: at 2"));
  GiveUp(1, 20, 31);
  EXPECT_EQ(Judge(cells), "");
}

TEST_F(ConvergenceTest, WantsAVersionThatWasGivenUpIfNothingCouldHavePushedItOut) {
  Acknowledge(1, "newer", 10, SetCell{"one", "", 5, "newer"});
  Acknowledge(1, "delete", 20, DeleteFamily{"one"});
  Acknowledge(1, "older", 30, SetCell{"one", "", 1, "older"});
  Acknowledge(1, "wanted", 40, SetCell{"one", "", 2, "wanted"});
  GiveUp(0, 0, 100);
  GiveUp(1, 0, 100);
  EXPECT_THAT(
      Judge(
          {Entry("newer", 10), Entry("delete", 20), Entry("older", 30), Entry("wanted", 40), {"one", "", 1, "older"}}),
      testing::HasSubstr("lacks one: at 2"));
}

TEST_F(ConvergenceTest, LetsAWriteThatLeftNoTracePushAVersionOutOnlyIfItsRowWasDeleted) {
  const RowChange unknown{.row = "r", .mutations = {SetCell{"one", "", 5, "newer"}, Append{"journal", "unknown", "."}}};
  check_.Observe(1, Event(workloads::ChangeBegan{"t", "unknown", unknown}));
  Acknowledge(1, "pushed", 30, SetCell{"one", "", 2, "pushed"});
  GiveUp(1, 0, 100);
  EXPECT_THAT(Judge({Entry("pushed", 30)}), testing::HasSubstr("lacks one: at 2"));
  Acknowledge(0, "delete", 20, DeleteRow{});
  EXPECT_EQ(Judge({Entry("delete", 20), Entry("pushed", 30)}), "");
}

TEST_F(ConvergenceTest, LetsADeleteOfOneVersionTakeAnotherOnlyIfThatWasPushedOut) {
  Acknowledge(0, "older", 10, SetCell{"one", "", 2, "older"});
  Acknowledge(0, "delete", 30, DeleteCells{"one", "", {5, 6}});
  EXPECT_THAT(Judge({Entry("older", 10), Entry("delete", 30)}), testing::HasSubstr("lacks one: at 2"));
  Acknowledge(1, "newer", 20, SetCell{"one", "", 5, "newer"});
  EXPECT_EQ(Judge({Entry("older", 10), Entry("newer", 20), Entry("delete", 30)}), "");
}

TEST_F(ConvergenceTest, WantsAWriteToBeLaterThanAllThatItsSiteHadShown) {
  Acknowledge(1, "first", 20, DeleteRow{});
  check_.Observe(0, Event(workloads::JournalRead{"t", "r", {{"first", 20}}}));
  Acknowledge(0, "second", 15, DeleteRow{});
  EXPECT_THAT(Judge({Entry("first", 20)}), testing::HasSubstr("after its site had shown 20"));
}

TEST_F(ConvergenceTest, FindsACellThatOnlyOneSiteHas) {
  const Convergence::Rows rows = {{"r", {"r", {Entry("put", 10)}}}};
  EXPECT_EQ(check_.Compare(rows, rows), "");
  EXPECT_THAT(check_.Compare({}, rows), testing::HasSubstr("only site 1"));
}

}  // namespace
}  // namespace tabletop::checks
