#include "nodes/master/marks.h"

#include <algorithm>
#include <tuple>

#include "nodes/client/paths.h"
#include "nodes/master/manifests.h"

namespace tabletop::master {

// One that was made and removed again in between needs no files, and any heir that it has is in `after`.
bool SharingOverlapped(const client::Directory& before, const client::Directory& after) {
  const auto made = [](const client::Directory& directory, auto visit) {
    for (const auto& table : directory.tables) {
      if (table.value) visit(table.value->id.value, table.value->state != client::TableState::kCreating);
    }
    for (const auto& snapshot : directory.snapshots) {
      if (snapshot.value) visit(snapshot.value->id.value, snapshot.value->settled());
    }
  };
  std::set<uint64_t> finished;
  made(before, [&](uint64_t id, bool whole) {
    if (whole) finished.insert(id);
  });
  bool overlapped = false;
  made(after, [&](uint64_t id, bool /*whole*/) { overlapped |= !finished.contains(id); });
  return overlapped;
}

void Marks::Add(const client::Descriptor& tablet) {
  tables_.insert(tablet.table);
  writers_[tablet.id] = {tablet.epoch, tablet.file_floor};
  for (const client::SstableRef& sstable : tablet.sstables) files_.insert(sstable.path);
  for (const client::RedoPoint& redo : tablet.redo) Need(redo.log, redo.position.segment);
  // Its claim may be on the way, with a redo point anywhere in its log.
  if (!tablet.claimed && tablet.owner.id) Need(client::LogOf(tablet.owner.id, tablet.table), 0);
}

void Marks::Need(client::LogId log, uint64_t segment) {
  uint64_t& first = first_needed_.try_emplace(log, segment).first->second;
  first = std::min(first, segment);
}

bool Marks::IsDeadSstable(const std::string& path) const {
  const auto name = client::SstableName::Parse(path);
  if (!name || files_.contains(path)) return false;
  const auto writer = writers_.find(name->tablet);
  return writer == writers_.end() ||
         std::tie(name->epoch, name->number) < std::tie(writer->second.epoch, writer->second.file_floor);
}

bool Marks::IsDeadManifest(const std::string& path) const { return IsManifestPath(path) && !files_.contains(path); }

std::vector<std::string> Marks::DeadSegments(const std::vector<std::string>& paths, const Servers& live) const {
  std::vector<std::string> dead;
  for (size_t i = 0; i < paths.size(); ++i) {
    const auto name = client::SegmentName::Parse(paths[i]);
    if (!name) continue;
    const auto needed = first_needed_.find(name->log);
    if (needed != first_needed_.end() && name->segment >= needed->second) continue;
    // A live server may yet be given a tablet, whose redo point will be in its last segment or later.
    const bool last = i + 1 == paths.size() || !paths[i + 1].starts_with(client::LogDirectory(name->log));
    if (!last || !live.contains(name->log.server)) dead.push_back(paths[i]);
  }
  return dead;
}

}  // namespace tabletop::master
