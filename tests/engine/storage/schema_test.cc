// Rules, aggregates and schema changes in a live Store.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class SchemaTest : public ::testing::Test {
 protected:
  void Mutate(Mutation mutation) { rig.Mutate(store, "row", {std::move(mutation)}); }
  void WriteVersions(const std::vector<Timestamp>& timestamps) {
    for (const Timestamp timestamp : timestamps) Mutate(SetCell{"all", "", timestamp, "secret"});
  }
  void SetRule(Rule rule) {
    rig.schema.families[0].rule = std::move(rule);
    store.SetSchema(rig.schema);
  }

  std::vector<Timestamp> Versions() {
    const Row row = rig.Await(store.ReadRow("row")).value();
    std::vector<Timestamp> timestamps;
    std::ranges::transform(row.cells, std::back_inserter(timestamps), &Cell::timestamp);
    return timestamps;
  }
  const std::string& CompactedFile() {
    rig.Flush(store);
    rig.Compact(store, Compaction::kMajor);
    return rig.files[store.sstables().at(0).name];
  }

  Rig rig{{.compression_level = 0}};
  Store store = rig.NewStore();
};

TEST_F(SchemaTest, CellsAgeOnlyByTheHorizonWhichNeverRetreats) {
  SetRule(Rule::MaxAge(1ms));
  WriteVersions({10, 20});
  store.AdvanceHorizon(1010);
  EXPECT_THAT(Versions(), ElementsAre(20, 10));
  store.AdvanceHorizon(1011);
  store.AdvanceHorizon(0);
  EXPECT_THAT(Versions(), ElementsAre(20));
  EXPECT_EQ(store.Split("m").horizon(), 1011);
}

TEST_F(SchemaTest, AUnionCollectsWhatAnyMemberWouldAndAnIntersectionWhatAllWould) {
  WriteVersions({10, 20, 30, 40});
  store.AdvanceHorizon(1015);
  SetRule(Rule::Intersection({Rule::MaxVersions(2), Rule::MaxAge(1ms)}));
  EXPECT_THAT(Versions(), ElementsAre(40, 30, 20));
  SetRule(Rule::Union({Rule::MaxVersions(2), Rule::MaxAge(1ms)}));
  EXPECT_THAT(Versions(), ElementsAre(40, 30));
}

TEST_F(SchemaTest, ACompactionDoesNotCountAVersionThatALaterLayerHasDeleted) {
  WriteVersions({5, 10});
  rig.Flush(store);
  Mutate(DeleteCells{"all", "", {10, 11}});
  SetRule(Rule::MaxVersions(1));
  rig.Compact(store, Compaction::kMajor);
  EXPECT_THAT(Versions(), ElementsAre(5));
}

TEST_F(SchemaTest, NorOneThatAnEditOnItsWayThroughTheLogWillDelete) {
  WriteVersions({5, 10});
  const RowChange change{.row = "row", .mutations = {DeleteCells{"all", "", {10, 11}}}};
  const Basis basis = rig.Await(store.ReadBasis(change)).value();
  SetRule(Rule::MaxVersions(1));
  CompactedFile();
  store.Apply(Resolve(change, store.schema(), basis, {100}, 100)->edit);
  EXPECT_THAT(Versions(), ElementsAre(5));
}

TEST_F(SchemaTest, LooseningARuleUncoversCollectedCellsOnlyIfTheyAreStillStored) {
  SetRule(Rule::MaxVersions(2));
  WriteVersions({1, 2, 3, 4, 5});
  Mutate(DeleteCells{"all", "", {0, 2}});
  SetRule(Rule::MaxVersions(3));
  EXPECT_THAT(Versions(), ElementsAre(5, 4, 3));
  CompactedFile();
  SetRule({});
  EXPECT_THAT(Versions(), ElementsAre(5, 4, 3));
}

TEST_F(SchemaTest, ADroppedFamilyNeverReturnsUnderItsName) {
  WriteVersions({1});
  rig.Flush(store);
  WriteVersions({2});
  rig.schema.Drop("all");
  rig.schema.families.push_back({rig.schema.NextFamilyId(), "all"});
  store.SetSchema(rig.schema);
  EXPECT_THAT(Versions(), IsEmpty());
  EXPECT_THAT(CompactedFile(), Not(HasSubstr("secret")));
}

TEST_F(SchemaTest, AStoreWithAnOldSchemaKeepsTheCellsOfALaterFamily) {
  Schema later = rig.schema;
  later.families.push_back({later.NextFamilyId(), "later"});
  store.SetSchema(later);
  Mutate(SetCell{"later", "", 7});
  store.SetSchema(rig.schema);
  CompactedFile();
  store.SetSchema(later);
  EXPECT_THAT(Versions(), ElementsAre(7));
}

TEST_F(SchemaTest, WhatIsDeletedOrCollectedIsGoneFromTheFileAfterAMajorCompaction) {
  const std::vector<std::function<void()>> removals{[&] { Mutate(DeleteRow{}); }, [&] { Mutate(DeleteFamily{"all"}); },
                                                    [&] { Mutate(DeleteCells{"all", "", {1, 2}}); },
                                                    [&] { Mutate(SetCell{"all", "", 1}); },
                                                    [&] { SetRule(Rule::MaxAge(1ms)), store.AdvanceHorizon(2000); }};
  for (const auto& remove : removals) {
    WriteVersions({1});
    EXPECT_THAT(CompactedFile(), HasSubstr("secret"));
    remove();
    EXPECT_THAT(CompactedFile(), Not(HasSubstr("secret")));
    EXPECT_EQ(store.sstables()[0].sstable->directory().tombstones, 0);
  }
}

TEST_F(SchemaTest, AggregatesFoldIntoTheCellAtThatTimestampAndStartAfreshAfterADelete) {
  for (const auto& [aggregate, expected] :
       {std::pair(Aggregate::kSum, 9), std::pair(Aggregate::kMin, -3), std::pair(Aggregate::kMax, 7)}) {
    rig.schema.families[0].aggregate = aggregate;
    store.SetSchema(rig.schema);
    Mutate(AddToCell{"all", "", 1, 5});
    rig.Flush(store);
    rig.Mutate(store, "row",
               {AddToCell{"all", "", 2, 100}, AddToCell{"all", "", 1, -3}, MergeToCell{"all", "", 1, EncodeCounter(7)},
                MergeToCell{"all", "", 3, ""}});
    EXPECT_THAT(rig.Await(store.ReadRow("row"))->cells,
                ElementsAre(Cell{"all", "", 2, EncodeCounter(100)}, Cell{"all", "", 1, EncodeCounter(expected)}));
    Mutate(DeleteCells{"all", ""});
  }
}

}  // namespace
}  // namespace tabletop::storage
