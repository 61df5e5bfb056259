#include "nodes/backup/backup.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/runtime/hash.h"
#include "nodes/backup/shelf.h"
#include "nodes/client/entry.h"
#include "tests/nodes/admin/office.h"

namespace tabletop::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// An index as it is stored without the cluster's digest, and the wrapping of any index.
struct IndexOfNoCluster {
  uint64_t number = 0;
  WallTime taken;
  std::map<std::string, backup::SavedTable> tables;
  std::map<std::string, backup::Data> data;
  ByteCount copied = 0;
  bool partial = false;
  TT_FIELDS(number, taken, tables, data, copied, partial);
};
struct IndexFile {
  uint64_t checksum = 0;
  std::string record;
  TT_FIELDS(checksum, record);
};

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
  absl::StatusOr<backup::Pruned> Prune(size_t keep) { return Await(process(), backup::Prune(disk(), keep)); }
  std::vector<uint64_t> Numbers() {
    const std::vector<backup::Summary> all = Await(process(), backup::List(disk())).value();
    std::vector<uint64_t> numbers(all.size());
    std::ranges::transform(all, numbers.begin(), &backup::Summary::number);
    return numbers;
  }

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

  void ForgetCluster(const std::string& name) {
    IndexFile file = Decode<IndexFile>(Load().at(name)).value();
    file.record = client::EncodeRecord(client::DecodeRecord<IndexOfNoCluster>(file.record, 1, name).value(), 1);
    file.checksum = Checksum(file.record);
    Store({{name, Encode(file)}});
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
  EXPECT_EQ(site.Prune(1).value().removed, 2);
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
  EXPECT_EQ(site.Prune(1).value().removed, 0);
  site.Damage("backup-000002");
  EXPECT_TRUE(Await(site.process(), backup::List(site.disk())).value().at(1).damaged);
  EXPECT_OK(site.Restore(1));
}

TEST(Backups, AreNotPrunedForOneWhoseDataIsDamaged) {
  Site site;
  site.Fill();
  ASSERT_OK(site.Make("u"));
  ASSERT_OK(site.Take());
  ASSERT_OK(site.Write("t", "a", "second"));
  ASSERT_OK(site.Take());
  site.Damage("data-000002-1");
  ASSERT_OK(site.Take({"u"}));
  EXPECT_THAT(site.Prune(1).value().damaged, ElementsAre(2));
  EXPECT_THAT(site.Numbers(), ElementsAre(1, 2, 3));
  EXPECT_OK(site.Verify(1));

  ASSERT_OK(site.Take());
  EXPECT_EQ(site.Prune(1).value().removed, 3);
  EXPECT_OK(site.Verify(4));
}

TEST(Backups, OfADroppedTableOrWithADamagedIndexArePrunedForWholeOnes) {
  Site site;
  site.Fill();
  ASSERT_OK(site.Make("u"));
  for (int taken = 0; taken < 2; ++taken) ASSERT_OK(site.Take());
  site.Damage("backup-000001");
  ASSERT_OK(site.Do(&client::Admin::DropTable, "t"));
  for (int taken = 0; taken < 2; ++taken) ASSERT_OK(site.Take());
  ASSERT_OK(site.Prune(2));
  EXPECT_THAT(site.Numbers(), ElementsAre(3, 4));
  EXPECT_EQ(site.Load().size(), 2);
}

TEST(Backups, OfNoKnownClusterStayForTheirTablesAndHoldUpNoOthers) {
  Site site;
  site.Fill();
  ASSERT_OK(site.Make("u"));
  ASSERT_OK(site.Take());
  ASSERT_OK(site.Do(&client::Admin::DropTable, "t"));
  ASSERT_OK(site.Take());
  for (const char* name : {"backup-000001", "backup-000002"}) site.ForgetCluster(name);
  EXPECT_EQ(site.Prune(1).value().removed, 0);

  ASSERT_OK(site.Take());
  ASSERT_OK(site.Prune(1));
  EXPECT_THAT(site.Numbers(), ElementsAre(1, 3));
  ASSERT_OK(site.Restore(1, {"t"}));
  EXPECT_EQ(site.Read("t", {"a"}).value().at("a/f"), "first");
}

TEST(Backups, LeaveADirectoryOfOtherThingsAlone) {
  Site site;
  site.Store({{"thesis.tex", "mine"}});
  EXPECT_THAT(site.Take().status().ToString(), HasSubstr("thesis.tex"));
  EXPECT_EQ(site.Load().size(), 1);
}

TEST(Backups, AreReadButNotWrittenBesideAStrayFile) {
  for (const std::string stray : {"README", "data-2027-01-31"}) {
    Site site;
    site.Fill();
    for (int taken = 0; taken < 2; ++taken) ASSERT_OK(site.Take());
    site.Store({{stray, "mine"}});
    const Site::Directory before = site.Load();
    EXPECT_THAT(site.Take().status().ToString(), HasSubstr(stray));
    EXPECT_THAT(site.Prune(1).status().ToString(), HasSubstr(stray));

    EXPECT_THAT(site.Numbers(), ElementsAre(1, 2));
    EXPECT_OK(site.Verify(2));
    ASSERT_OK(site.Do(&client::Admin::DropTable, "t"));
    EXPECT_OK(site.Restore());
    EXPECT_EQ(site.Load(), before);
  }
}

}  // namespace
}  // namespace tabletop::test
