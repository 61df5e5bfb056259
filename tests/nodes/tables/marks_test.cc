#include "nodes/master/marks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "nodes/client/paths.h"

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
