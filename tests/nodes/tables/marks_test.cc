#include "nodes/master/marks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "nodes/client/paths.h"
#include "nodes/master/manifests.h"

namespace tabletop::master {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr client::TabletId kTablet{7};
constexpr client::LogId kLog{.server = {5}};

std::string SstableOf(uint64_t epoch, uint64_t number) { return client::SstableName{kTablet, {epoch}, number}.Path(); }
std::string Segment(uint64_t number) { return client::SegmentName{kLog, number}.Path(); }

Marks MarksOf(client::Descriptor tablet) {
  tablet.table = client::kFirstUserTable;
  tablet.id = kTablet;
  Marks marks;
  marks.Add(tablet);
  return marks;
}

TEST(Marks, SstableIsDeadOnlyOnceItsWriterCannotRegisterIt) {
  const Marks marks = MarksOf({.epoch = {4}, .sstables = {{SstableOf(2, 0)}}, .file_floor = 3});
  EXPECT_FALSE(marks.IsDeadSstable(SstableOf(2, 0)));
  EXPECT_TRUE(marks.IsDeadSstable(SstableOf(2, 9)));
  EXPECT_TRUE(marks.IsDeadSstable(SstableOf(4, 2)));
  EXPECT_FALSE(marks.IsDeadSstable(SstableOf(4, 3)));
  EXPECT_FALSE(marks.IsDeadSstable(SstableOf(6, 0)));
}

TEST(Marks, FilesWithOtherNamesAreLeftAlone) {
  const Marks marks;
  EXPECT_FALSE(marks.IsDeadSstable("/sstables/notes.txt"));
  EXPECT_THAT(marks.DeadSegments({"/logs/notes.txt"}, {}), IsEmpty());
}

TEST(Marks, SnapshotKeepsItsManifestAndSstables) {
  Marks marks;
  const std::string manifest = ManifestPath({9}, 1);
  marks.AddSnapshot(FilesOf(manifest, {{{.sstables = {{SstableOf(2, 0)}}}}}));
  EXPECT_FALSE(marks.IsDeadSstable(SstableOf(2, 0)));
  EXPECT_TRUE(marks.IsDeadSstable(SstableOf(2, 1)));
  EXPECT_FALSE(marks.IsDeadManifest(manifest));
  EXPECT_TRUE(marks.IsDeadManifest(ManifestPath({9}, 2)));
  EXPECT_FALSE(marks.IsDeadManifest("/snapshots/notes.txt"));
}

TEST(Marks, SharingOverlapsUnlessAllThatIsLeftWasWholeAtTheStart) {
  using client::TableState;
  const auto table = [](uint64_t id, TableState state) {
    return client::Directory{.tables = {{.value = client::TableInfo{.id = {id}, .state = state}}}};
  };
  const auto snapshot = [](uint64_t id, std::string manifest) {
    return client::Directory{
        .snapshots = {{.value = client::SnapshotInfo{.id = {id}, .manifest = std::move(manifest)}}}};
  };
  EXPECT_FALSE(SharingOverlapped(table(5, TableState::kReady), table(5, TableState::kDropped)));
  EXPECT_FALSE(SharingOverlapped(snapshot(5, "m"), snapshot(5, "m")));
  EXPECT_FALSE(SharingOverlapped(snapshot(5, ""), {}));
  EXPECT_TRUE(SharingOverlapped(table(5, TableState::kCreating), table(5, TableState::kReady)));
  EXPECT_TRUE(SharingOverlapped(snapshot(5, ""), snapshot(5, "m")));
  EXPECT_TRUE(SharingOverlapped(snapshot(5, "m"), snapshot(6, "m")));
  EXPECT_TRUE(SharingOverlapped({}, table(6, TableState::kReady)));
}

TEST(Marks, LogIsFreedUpToTheEarliestRedoPoint) {
  Marks marks = MarksOf({.claimed = true, .redo = {{kLog, {.segment = 2}}}});
  marks.Add({.claimed = true, .redo = {{kLog, {.segment = 1, .offset = 99}}}});
  EXPECT_THAT(marks.DeadSegments({Segment(0), Segment(1), Segment(2)}, {}), ElementsAre(Segment(0)));
}

TEST(Marks, LiveServerKeepsItsLastSegment) {
  const std::vector paths = {Segment(0), Segment(1)};
  EXPECT_THAT(Marks().DeadSegments(paths, {{kLog.server, {}}}), ElementsAre(Segment(0)));
  EXPECT_EQ(Marks().DeadSegments(paths, {}), paths);
}

TEST(Marks, ClaimOnItsWayPinsTheWholeLog) {
  const Marks marks = MarksOf({.owner = {kLog.server}, .claimed = false});
  EXPECT_THAT(marks.DeadSegments({Segment(0), Segment(1)}, {}), IsEmpty());
}

}  // namespace
}  // namespace tabletop::master
