// Snapshots, compactions and the collector.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "nodes/client/admin_events.h"
#include "tests/nodes/admin/office.h"

namespace tabletop::test {
namespace {

using client::Admin;
using testing::IsEmpty;
using testing::Not;
using Cells = Office::Cells;

absl::Status Erase(Office& office, std::string row) {
  return office.Mutate({.row = std::move(row), .mutations = {DeleteRow{}}}).status();
}

TEST(Snapshots, OutliveCompactionsAndTheirTable) {
  Office office;
  const EventLog<client::SnapshotTaken> taken(office.simulator());
  ASSERT_OK(office.Make("t", {.families = {{.name = "f"}}, .splits = {"m"}}));
  for (const char* row : {"a", "z"}) ASSERT_OK(office.Write("t", row, "then"));
  const std::set<std::string> none = office.UserSstables();
  ASSERT_OK(office.Do(&Admin::TakeSnapshot, "t", "s"));

  ASSERT_OK(office.Write("t", "a", "later"));
  ASSERT_OK(Erase(office, "z"));
  ASSERT_OK(office.Do(&Admin::Compact, "t"));
  office.LetCollect();
  ASSERT_OK(office.Do(&Admin::DropTable, "t"));
  office.LetCollect();
  std::set<std::string> left = office.UserSstables();
  left.merge(office.Files(client::Manifest::kDirectory));
  EXPECT_THAT(taken.entries().at(0).event.files, testing::UnorderedElementsAreArray(left));

  ASSERT_OK(office.Do(&Admin::Restore, "s", "t"));
  ASSERT_OK(office.Do(&Admin::DeleteSnapshot, "s"));
  office.LetCollect();
  EXPECT_THAT(office.Files(client::Manifest::kDirectory), IsEmpty());
  for (sim::Process* server : office.ProcessesOf(roles::Role::kTabletServer)) server->Kill();
  EXPECT_EQ(office.Read("t", {"a", "z"}).value(), (Cells{{"a/f", "then"}, {"z/f", "then"}}));

  ASSERT_OK(office.Do(&Admin::DropTable, "t"));
  office.LetCollect();
  EXPECT_EQ(office.UserSstables(), none);
}

TEST(Snapshots, RestoredTableSharesFilesAndGoesItsOwnWay) {
  Office office;
  ASSERT_OK(office.Make("t"));
  for (const char* row : {"a", "b"}) ASSERT_OK(office.Write("t", row, "shared"));
  ASSERT_OK(office.Do(&Admin::TakeSnapshot, "t", "s"));
  const std::set<std::string> files = office.UserSstables();
  ASSERT_OK(office.Do(&Admin::Restore, "s", "copy"));
  EXPECT_EQ(office.UserSstables(), files);

  ASSERT_OK(office.Write("copy", "a", "own"));
  ASSERT_OK(Erase(office, "b"));
  EXPECT_EQ(office.Read("t", {"a", "b"}).value(), (Cells{{"a/f", "shared"}}));
  EXPECT_EQ(office.Read("copy", {"a", "b"}).value(), (Cells{{"a/f", "own"}, {"b/f", "shared"}}));
}

Task<> KeepWriting(client::Client& client, std::vector<std::string>& written) {
  for (int i = 0; i < 400; ++i) {
    const std::string row = fmt::format("{:03}", i * 37 % 400);
    RowChange change{.row = row, .mutations = {SetCell{"f", "", 0, std::string(40, 'a' + i % 26) + row}}};
    CO_ASSERT_OK(co_await client.Mutate("t", std::move(change), client.env().Now() + 30s));
    written.push_back(row);
  }
}

TEST(Snapshots, HoldEveryEarlierWriteWhileTabletsSplitAndFilesAreCollected) {
  roles::Settings settings = Brisk();
  settings.tablet.memtable_size = 1 * kKiB;
  settings.tablet.tablet_split_size = 4 * kKiB;
  settings.master.collection_period = 20ms;
  Office office(settings);
  const EventLog<client::TabletSplit> splits(office.simulator());
  ASSERT_OK(office.Make("t"));
  std::vector<std::string> written;
  office.process().Spawn(KeepWriting(office.client(), written));

  std::map<std::string, std::vector<std::string>> before;
  for (const size_t count : {50, 150, 250, 350}) {
    ASSERT_TRUE(Eventually(office.simulator(), [&] { return written.size() >= count; }));
    before[std::to_string(count)] = written;
    ASSERT_OK(office.Do(&Admin::TakeSnapshot, "t", std::to_string(count)));
  }
  ASSERT_TRUE(Eventually(office.simulator(), [&] { return written.size() == 400; }));
  ASSERT_OK(office.Do(&Admin::DropTable, "t"));
  for (const auto& [name, rows] : before) {
    ASSERT_OK(office.Do(&Admin::Restore, name, name));
    ASSERT_OK(office.Do(&Admin::DeleteSnapshot, name));
    office.LetCollect();
    EXPECT_EQ(office.Read(name, rows).value().size(), rows.size());
  }
  EXPECT_THAT(splits.entries(), Not(IsEmpty()));
}

// Each call is stopped once it has committed, so that its source can be taken away.
TEST(Snapshots, CallWhoseSourceGoesFirstFailsAndLeavesNothing) {
  Office office;
  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "a", "v"));
  ASSERT_OK(office.Do(&Admin::TakeSnapshot, "t", "s"));
  Admin admin = office.admin();
  const auto undercut = [&](Task<absl::Status> call, const std::string& source) {
    std::optional<absl::Status> outcome;
    const EventLog<client::EntryStored> stores(office.simulator());
    office.process().Spawn(Into(outcome, std::move(call)));
    EXPECT_TRUE(Eventually(office.simulator(), [&] { return stores.entries().size() == 2; }));
    office.Master().Kill();
    lock::Client& cell = office.user().cell();
    EXPECT_OK(Await(office.process(), cell.Remove(source, Await(office.process(), cell.Read(source))->generation)));
    EXPECT_TRUE(Eventually(office.simulator(), [&] { return outcome.has_value(); }));
    return outcome.value();
  };
  EXPECT_EQ(undercut(admin.Restore("s", "u", office.Deadline()), "/directory/snapshots/s"),
            client::NoSuch("snapshot", "s"));
  EXPECT_EQ(undercut(admin.TakeSnapshot("t", "s", office.Deadline()), "/directory/tables/t"),
            client::NoSuch("table", "t"));
  EXPECT_THAT(office.Do(&Admin::ListTables).value(), IsEmpty());
  EXPECT_THAT(office.Do(&Admin::ListSnapshots).value(), IsEmpty());
  EXPECT_OK(office.Make("u"));
}

TEST(Collection, DeletedDataIsGoneAfterAMajorCompaction) {
  Office office;
  ASSERT_OK(
      office.Make("t", {.families = {{.name = "f"}, {.name = "g"}}, .groups = {{.compression = Compression::kNone}}}));
  ASSERT_OK(office.Write("t", "a", "a value to keep"));
  ASSERT_OK(office.Write("t", "b", "in the row: hunter2"));
  ASSERT_OK(office.Write("t", "a", "family's SWORDFISH", "g"));
  ASSERT_OK(office.Do(&Admin::Compact, "t"));
  ASSERT_TRUE(office.AnySstableHolds("hunter2") && office.AnySstableHolds("SWORDFISH"));

  ASSERT_OK(Erase(office, "b"));
  ASSERT_OK(office.Do(&Admin::Compact, "t"));
  office.LetCollect();
  EXPECT_FALSE(office.AnySstableHolds("hunter2"));

  ASSERT_OK(office.Alter("t", {client::DropFamily{"g"}}));
  ASSERT_OK(office.Do(&Admin::Compact, "t"));
  office.LetCollect();
  EXPECT_FALSE(office.AnySstableHolds("SWORDFISH"));
  EXPECT_EQ(office.UserSstables().size(), 1);
  EXPECT_TRUE(office.AnySstableHolds("a value to keep"));
}

TEST(LargeSnapshots, MayHaveMoreTabletsThanTheLockCellCouldList) {
  Office office;
  client::TableSpec spec{.families = {{.name = "f"}}};
  for (int i = 0; i < 3000; ++i) spec.splits.push_back(fmt::format("{:060}", i));
  ASSERT_OK(office.Make("t", spec));
  ASSERT_OK(office.Write("t", spec.splits[1234], "v"));
  ASSERT_OK(office.Do(&Admin::TakeSnapshot, "t", "s"));
  ASSERT_OK(office.Do(&Admin::Restore, "s", "u"));
  EXPECT_EQ(office.Read("u", {spec.splits[1234]}).value().size(), 1);
}

}  // namespace
}  // namespace tabletop::test
