// Each order, with the master lost after each of its steps. A step is whatever it does on receiving one message.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "nodes/client/admin_events.h"
#include "tests/nodes/admin/office.h"

namespace tabletop::test {
namespace {

using client::Admin;
using testing::IsEmpty;
using Cells = Office::Cells;

enum class Fate { kKilled, kDeposed };

class Failover : public testing::TestWithParam<Fate> {
 protected:
  // Before each call there is a table "t" of two tablets. `check` must leave no other table, and no snapshot. A deposed
  // master wakes only after all is gone, and must bring nothing back.
  void AtEveryStep(const std::function<void()>& prepare, const std::function<Task<absl::Status>(Time)>& call,
                   const std::function<void()>& check) {
    for (uint64_t step = 1; !HasFailure(); ++step) {
      SCOPED_TRACE(step);
      ASSERT_OK(office_.Make("t", {.families = {{.name = "f"}}, .splits = {"m"}}));
      for (const std::string& row : kRows) ASSERT_OK(office_.Write("t", row, "v"));
      prepare();

      sim::Process& master = office_.Master();
      const uint64_t last = master.received() + step;
      std::optional<absl::Status> outcome;
      office_.process().Spawn(Into(outcome, call(office_.Deadline())));
      ASSERT_TRUE(Eventually(office_.simulator(), [&] { return outcome || master.received() >= last; }));
      const bool struck = !outcome;
      GetParam() == Fate::kKilled ? master.Kill() : master.Pause();
      ASSERT_TRUE(Eventually(office_.simulator(), [&] { return outcome.has_value(); }));
      ASSERT_OK(*outcome);
      check();

      office_.Do(&Admin::DropTable, "t").IgnoreError();
      if (GetParam() == Fate::kDeposed) master.Resume();
      office_.simulator().RunFor(500ms);
      ASSERT_THAT(office_.Do(&Admin::ListTables).value(), IsEmpty());
      ASSERT_THAT(office_.Do(&Admin::ListSnapshots).value(), IsEmpty());
      if (!struck) break;
    }
    office_.simulator().RunFor(10s);
    EXPECT_THAT(office_.UserSstables(), IsEmpty());
    EXPECT_THAT(office_.Files(client::Manifest::kDirectory), IsEmpty());
  }

  void Snapshot() { ASSERT_OK(office_.Do(&Admin::TakeSnapshot, "t", "s")); }
  void ExpectCopyThenRemoveIt() {
    EXPECT_OK(office_.Do(&Admin::DeleteSnapshot, "s"));
    EXPECT_EQ(office_.Read("u", kRows).value(), kWritten);
    EXPECT_OK(office_.Do(&Admin::DropTable, "u"));
  }

  const std::vector<std::string> kRows = {"a", "z"};
  const Cells kWritten = {{"a/f", "v"}, {"z/f", "v"}};
  Office office_;
  Admin admin_ = office_.admin();
};

TEST_P(Failover, Create) {
  AtEveryStep(
      [] {},
      [&](Time deadline) { return admin_.CreateTable("u", {.families = {{.name = "f"}}, .splits = {"m"}}, deadline); },
      [&] {
        for (const std::string& row : kRows) EXPECT_OK(office_.Write("u", row, "v"));
        EXPECT_OK(office_.Do(&Admin::DropTable, "u"));
      });
}

TEST_P(Failover, Alter) {
  AtEveryStep([] {},
              [&](Time deadline) {
                return admin_.AlterTable("t", {client::DropFamily{"f"}, client::AddFamily{{.name = "f"}}}, deadline);
              },
              [&] {
                EXPECT_THAT(office_.Read("t", kRows).value(), IsEmpty());
                EXPECT_EQ(office_.Do(&Admin::DescribeTable, "t").value().version, 2);
              });
}

TEST_P(Failover, Drop) {
  AtEveryStep([] {}, [&](Time deadline) { return admin_.DropTable("t", deadline); },
              [&] { EXPECT_CODE(kNotFound, office_.Read("t", kRows)); });
}

TEST_P(Failover, Compact) {
  const EventLog<client::TabletCompacted> compactions(office_.simulator());
  size_t before = 0;
  AtEveryStep([&] { before = compactions.entries().size(); },
              [&](Time deadline) { return admin_.Compact("t", deadline); },
              [&] {
                EXPECT_GE(compactions.entries().size(), before + 2);
                EXPECT_EQ(office_.Read("t", kRows).value(), kWritten);
              });
}

TEST_P(Failover, TakeSnapshot) {
  AtEveryStep([] {}, [&](Time deadline) { return admin_.TakeSnapshot("t", "s", deadline); },
              [&] {
                EXPECT_OK(office_.Do(&Admin::Restore, "s", "u"));
                ExpectCopyThenRemoveIt();
              });
}

TEST_P(Failover, Restore) {
  AtEveryStep([&] { Snapshot(); }, [&](Time deadline) { return admin_.Restore("s", "u", deadline); },
              [&] { ExpectCopyThenRemoveIt(); });
}

TEST_P(Failover, DeleteSnapshot) {
  AtEveryStep([&] { Snapshot(); }, [&](Time deadline) { return admin_.DeleteSnapshot("s", deadline); },
              [&] { EXPECT_THAT(office_.Do(&Admin::ListSnapshots).value(), IsEmpty()); });
}

INSTANTIATE_TEST_SUITE_P(Master, Failover, testing::Values(Fate::kKilled, Fate::kDeposed),
                         [](const auto& fate) { return fate.param == Fate::kKilled ? "Killed" : "Deposed"; });

TEST(Successor, FinishesAnAlterationWhoseClientHasGone) {
  Office office;
  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "r", "v"));
  const EventLog<client::EntryStored> stores(office.simulator());
  const EventLog<client::TableAltered> altered(office.simulator());
  Admin admin = office.admin();
  absl::Status outcome;
  office.process().Spawn(
      Into(outcome, admin.AlterTable("t", {client::DropFamily{"f"}}, office.user().env().Now() + 500ms)));
  ASSERT_TRUE(Eventually(office.simulator(), [&] { return !stores.entries().empty(); }));
  office.Master().Kill();

  ASSERT_TRUE(Eventually(office.simulator(), [&] { return !altered.entries().empty(); }, 10s));
  EXPECT_TRUE(client::OutcomeUnknown(outcome));
  EXPECT_THAT(office.Read("t", {"r"}).value(), IsEmpty());
}

}  // namespace
}  // namespace tabletop::test
