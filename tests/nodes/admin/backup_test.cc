#include "nodes/backup/backup.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/nodes/admin/office.h"

namespace tabletop::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A cluster, whose client's disk is the backup directory.
class Site : public Office {
 public:
  using Directory = std::map<std::string, std::string>;

  Disk& disk() { return process().env().disk(); }
  absl::StatusOr<backup::Summary> Take(std::vector<std::string> tables = {}) {
    return Await(process(), backup::Take(ForBackup(), disk(), std::move(tables)));
  }
  absl::StatusOr<backup::Summary> Restore(uint64_t number = backup::kLatest, std::vector<std::string> tables = {}) {
    return Await(process(), backup::Restore(ForBackup(), disk(), number, std::move(tables)));
  }
  absl::Status Verify(uint64_t number) { return Await(process(), backup::Verify(disk(), number)).status(); }

  Directory Load() {
    Directory all;
    const std::vector<std::string> names = Await(process(), disk().List()).value();
    for (const std::string& name : names) {
      const std::unique_ptr<File> file = Await(process(), disk().Open(name)).value();
      all[name] = Await(process(), file->Read(0, file->size())).value();
    }
    return all;
  }
  void Store(const Directory& all) {
    for (const auto& [name, bytes] : all) {
      const std::unique_ptr<File> file = Await(process(), disk().Create(name)).value();
      ASSERT_OK(Await(process(), file->Write(0, bytes)));
    }
  }
  void Damage(const std::string& name) {
    std::string bytes = Load().at(name);
    bytes[bytes.size() / 2] ^= 1;
    Store({{name, bytes}});
  }

  void Fill() {
    ASSERT_OK(Make("t", {.families = {{.name = "f"}}, .splits = {"m"}}));
    for (const char* row : {"a", "z"}) ASSERT_OK(Write("t", row, "first"));
  }
};

TEST(Backups, RestoreTablesSchemasAndAccessListsIntoAnEmptyCluster) {
  Site old;
  old.Fill();
  old.ActAs("ann");
  const client::AccessList ann = client::AccessList::Only({"ann"});
  ASSERT_OK(old.Make("secret", {.families = {{.name = "f"}}, .access = {{"f", {ann, ann}}}, .administrators = ann}));
  ASSERT_OK(old.Write("secret", "k", "hers"));
  EXPECT_THAT(old.Take().value().tables, ElementsAre("secret", "t"));
  EXPECT_TRUE(old.Do(&client::Admin::ListSnapshots).value().empty());

  Site fresh;
  fresh.Store(old.Load());
  ASSERT_OK(fresh.Restore());
  fresh.LetCollect();
  EXPECT_EQ(fresh.Read("t", {"a", "z"}).value(), (Office::Cells{{"a/f", "first"}, {"z/f", "first"}}));
  EXPECT_TRUE(absl::IsPermissionDenied(fresh.Read("secret", {"k"}).status()));
  fresh.ActAs("ann");
  ASSERT_OK(fresh.Write("secret", "k", "later"));
  EXPECT_EQ(fresh.Read("secret", {"k"}).value(), (Office::Cells{{"k/f", "later"}}));
  EXPECT_TRUE(fresh.Files("/imports/").empty());
  EXPECT_TRUE(absl::IsAlreadyExists(fresh.Restore().status()));
}

TEST(Backups, CopyOnlyWhatIsNewAndEachRestoresItsOwnMoment) {
  Site site;
  site.Fill();
  const backup::Summary first = site.Take().value();
  EXPECT_EQ(first.copied, first.size);
  EXPECT_EQ(site.Take().value().copied, 0);
  ASSERT_OK(site.Write("t", "a", "third"));
  const backup::Summary third = site.Take().value();
  EXPECT_GT(third.copied, 0);
  EXPECT_LT(third.copied, third.size);

  for (const auto& [number, value] : {std::pair{1, "first"}, {3, "third"}}) {
    ASSERT_OK(site.Do(&client::Admin::DropTable, "t"));
    site.LetCollect();
    ASSERT_OK(site.Restore(number));
    EXPECT_EQ(site.Read("t", {"a"}).value().at("a/f"), value);
  }
  EXPECT_EQ(Await(site.process(), backup::Prune(site.disk(), 1)).value(), 2);
  EXPECT_TRUE(absl::IsNotFound(site.Verify(1)));
  EXPECT_OK(site.Verify(3));
}

TEST(Backups, DamageIsNamedRestoresNothingAndIsNotPassedOn) {
  Site site;
  site.Fill();
  ASSERT_OK(site.Take());
  site.Damage("data-000001-1");
  EXPECT_THAT(site.Verify(1).ToString(), HasSubstr(R"("data-000001-1" is damaged)"));
  EXPECT_GT(site.Take().value().copied, 0);
  EXPECT_OK(site.Verify(2));

  ASSERT_OK(site.Do(&client::Admin::DropTable, "t"));
  EXPECT_TRUE(absl::IsDataLoss(site.Restore(1).status()));
  EXPECT_TRUE(site.Do(&client::Admin::ListTables).value().empty());
  site.LetCollect();
  EXPECT_FALSE(site.AnySstableHolds("first"));
  site.Damage("backup-000002");
  EXPECT_TRUE(absl::IsDataLoss(site.Verify(2)));
}

TEST(Backups, AreNotPrunedForOnesOfOtherTablesOrOfAnEmptyCluster) {
  Site site;
  site.Fill();
  ASSERT_OK(site.Make("u"));
  ASSERT_OK(site.Take());
  ASSERT_OK(site.Take({"u"}));
  for (const char* table : {"t", "u"}) ASSERT_OK(site.Do(&client::Admin::DropTable, table));
  ASSERT_OK(site.Take());
  EXPECT_EQ(Await(site.process(), backup::Prune(site.disk(), 1)).value(), 0);
  site.Damage("backup-000002");
  EXPECT_TRUE(Await(site.process(), backup::List(site.disk())).value().at(1).damaged);
  EXPECT_OK(site.Restore(1));
}

TEST(Backups, LeaveADirectoryOfOtherThingsAlone) {
  Site site;
  site.Store({{"thesis.tex", "mine"}});
  EXPECT_THAT(site.Take().status().ToString(), HasSubstr("thesis.tex"));
  EXPECT_EQ(site.Load().size(), 1);
}

}  // namespace
}  // namespace tabletop::test
