// The crash model: files and directories, without time.
#include <gmock/gmock.h>

#include <set>

#include "sim/directory.h"

namespace tabletop::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

std::string Filled(SectorIndex sectors, char letter) { return std::string(sectors * kSectorSize, letter); }

void SyncNow(StoredFile& file) { ASSERT_TRUE(file.FinishSync(file.BeginSync())); }

StoredFile Synced(const std::string& bytes) {
  StoredFile file;
  file.Write(0, bytes);
  SyncNow(file);
  return file;
}

// Runs of zeros are stored specially, so the bytes have many.
std::string SparseBytes(Random& random) {
  std::string bytes(random.Below(1500), '\0');
  for (size_t at = 0; at < bytes.size(); at += 1 + random.Below(300)) bytes[at] = static_cast<char>(random.Next());
  return bytes;
}

TEST(StoredFile, AgreesWithAPairOfStrings) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    StoredFile file;
    std::string cache;
    std::string disk;
    for (int step = 0; step < 100; ++step) {
      const uint64_t action = random.Below(10);
      const ByteCount offset = random.Below(40 * kSectorSize);
      if (action < 6) {
        const std::string bytes = SparseBytes(random);
        file.Write(offset, bytes);
        if (bytes.empty()) continue;
        cache.resize(std::max(cache.size(), offset + bytes.size()));
        cache.replace(offset, bytes.size(), bytes);
      } else if (action == 6) {
        file.Truncate(offset);
        cache.resize(offset);
      } else if (action < 9) {
        SyncNow(file);
        disk = cache;
      } else {
        file.LosePower(random);
        ASSERT_LE(file.size(), std::max(cache.size(), disk.size()));
        ASSERT_GE(file.size(), std::min(cache.size(), disk.size()));
        disk = cache = file.Read();
      }
      ASSERT_TRUE(file.Read() == cache) << "seed " << seed << ", step " << step;
      ASSERT_TRUE(file.ReadDurable() == disk) << "seed " << seed << ", step " << step;
      ASSERT_EQ(file.Read(offset, 700), cache.substr(std::min(offset, cache.size()), 700));
    }
  }
}

TEST(StoredFile, PowerLossKeepsDropsOrTearsEachUnsyncedSectorAndSparesTheRest) {
  std::set<std::string> outcomes;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    StoredFile file = Synced(Filled(4, 'o'));
    file.Write(kSectorSize, Filled(2, 'n'));
    file.LosePower(random);
    std::string outcome;
    for (SectorIndex sector = 0; sector < 4; ++sector) {
      const std::string bytes = file.Read(sector * kSectorSize, kSectorSize);
      outcome += bytes == Filled(1, 'o') ? 'o' : bytes == Filled(1, 'n') ? 'n' : 't';
    }
    outcomes.insert(outcome);
    EXPECT_FALSE(file.damaged());
  }
  EXPECT_THAT(outcomes, ElementsAre("onno", "onoo", "onto", "oono", "oooo", "ooto", "otno", "otoo", "otto"));
}

TEST(StoredFile, PowerLossLeavesAnyLengthFromTheSyncedToTheWritten) {
  std::set<ByteCount> sectors;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    StoredFile file = Synced(Filled(1, 'o'));
    file.Write(kSectorSize, Filled(3, 'n'));
    file.LosePower(random);
    sectors.insert(SectorsIn(file.size()));
  }
  EXPECT_THAT(sectors, ElementsAre(1, 2, 3, 4));
}

TEST(StoredFile, ASyncCoversOnlyWritesBeforeIt) {
  StoredFile file;
  file.Write(0, Filled(1, 'a'));
  const StoredFile::SyncPoint point = file.BeginSync();
  file.Write(kSectorSize, Filled(1, 'b'));
  ASSERT_TRUE(file.FinishSync(point));
  EXPECT_EQ(file.ReadDurable(), Filled(1, 'a'));
  EXPECT_TRUE(file.has_unsynced_writes());
}

TEST(StoredFile, AFailedSyncDropsPagesThatNoLaterSyncWrites) {
  Random random(1);
  StoredFile file;
  file.Write(0, Filled(1, 'a'));
  file.FailSync(file.BeginSync());
  file.Write(kSectorSize, Filled(1, 'b'));
  SyncNow(file);
  EXPECT_EQ(file.Read(), Filled(1, 'a') + Filled(1, 'b'));
  EXPECT_THAT(file.DroppedSectors(), ElementsAre(0));
  file.LosePower(random);
  EXPECT_EQ(file.Read(), Filled(1, '\0') + Filled(1, 'b'));
}

TEST(StoredFile, ASyncFailsIfALaterOneHasDroppedItsPages) {
  StoredFile file;
  file.Write(0, "a");
  const StoredFile::SyncPoint first = file.BeginSync();
  file.FailSync(file.BeginSync());
  EXPECT_FALSE(file.FinishSync(first));
}

TEST(StoredFile, RotChangesOneSectorUntilItIsRewrittenAndSynced) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    StoredFile file = Synced(Filled(3, 'a'));
    file.Rot(1, random);
    EXPECT_NE(file.Read(kSectorSize, kSectorSize), Filled(1, 'a'));
    EXPECT_EQ(file.ReadDurable(), file.Read());
    file.Write(kSectorSize, Filled(1, 'a'));
    EXPECT_THAT(file.DamagedSectors(), ElementsAre(1));
    SyncNow(file);
    EXPECT_FALSE(file.damaged());
    EXPECT_EQ(file.ReadDurable(), Filled(3, 'a'));
  }
}

TEST(StoredFile, ALostWriteKeepsItsLengthAndSyncsWithoutError) {
  StoredFile file = Synced(Filled(1, 'a'));
  file.Write(0, Filled(2, 'b'));
  file.LoseWrites();
  SyncNow(file);
  EXPECT_EQ(file.ReadDurable(), Filled(1, 'a') + Filled(1, '\0'));
  EXPECT_THAT(file.DamagedSectors(), ElementsAre(0, 1));
}

TEST(StoredFile, AMisdirectedWriteLandsOnAnotherSector) {
  Random random(1);
  StoredFile file = Synced(Filled(99, 'a'));
  file.Write(file.size(), Filled(1, 'b'));
  file.MisdirectWrites(random);
  SyncNow(file);
  const SectorIndex landed = file.ReadDurable().find('b') / kSectorSize;
  EXPECT_THAT(file.DamagedSectors(), ElementsAre(landed, 99));
}

// "name=contents" for each file that is left after a power loss, over many seeds.
std::set<std::string> OutcomesOfPowerLoss(const std::function<void(Directory&)>& prepare) {
  std::set<std::string> outcomes;
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    Directory directory;
    prepare(directory);
    directory.LosePower(random);
    std::string outcome;
    for (const auto& [name, file] : directory.files()) outcome += name + "=" + file->Read() + " ";
    outcomes.insert(outcome);
  }
  return outcomes;
}

void ReplaceByRename(Directory& directory) {
  *directory.Create("a") = Synced("old");
  directory.SyncChanges(directory.changes());
  *directory.Create("b") = Synced("new");
  directory.Rename("b", "a");
}

TEST(Directory, PowerLossMayUndoAnUnsyncedRenameButNeverSplitsIt) {
  EXPECT_THAT(OutcomesOfPowerLoss(ReplaceByRename), UnorderedElementsAre("a=old ", "a=old b=new ", "a=new "));
}

TEST(Directory, SyncedChangesOutlastPowerLoss) {
  EXPECT_THAT(OutcomesOfPowerLoss([](Directory& directory) {
                ReplaceByRename(directory);
                directory.SyncChanges(directory.changes());
              }),
              ElementsAre("a=new "));
}

TEST(Directory, ChangesToDifferentNamesAreKeptInNoOrder) {
  EXPECT_THAT(OutcomesOfPowerLoss([](Directory& directory) {
                directory.Create("a");
                directory.SyncChanges(directory.changes());
                directory.Create("b");
                directory.Remove("a");
              }),
              UnorderedElementsAre("", "a= ", "b= ", "a= b= "));
}

TEST(Directory, FreesRemovedFilesEvenIfItIsNeverSynced) {
  Directory directory;
  const std::weak_ptr<StoredFile> first = directory.Create("a");
  for (int round = 0; round < 100; ++round) directory.Create("a");
  EXPECT_TRUE(first.expired());
}

}  // namespace
}  // namespace tabletop::sim
