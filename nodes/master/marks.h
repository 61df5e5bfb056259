#pragma once

#include <map>
#include <set>
#include <string>

#include "nodes/client/directory.h"
#include "nodes/master/roster.h"

namespace tabletop::master {

// Whether any snapshot or table was being made at some moment from one reading of the directory to another. Such a one
// may have taken a file from a place that a mark had yet to see, to a place that it had passed.
bool SharingOverlapped(const client::Directory& before, const client::Directory& after);

// What the tablets' descriptors and the snapshots still need of the file service.
//
// Its verdicts hold for files that were listed *before* the first descriptor was read, provided that the descriptors
// tile every table and, for all but logs, that no sharing overlapped. A file's age proves nothing, and is not used.
class Marks {
 public:
  void Add(const client::Descriptor& tablet);
  void AddSnapshot(const std::vector<std::string>& files) { files_.insert(files.begin(), files.end()); }
  bool Saw(TableId table) const { return tables_.contains(table); }

  // Unreferenced, and nobody can register it any more.
  bool IsDeadSstable(const std::string& path) const;
  bool IsDeadManifest(const std::string& path) const;
  // Every tablet's redo point has passed it. `paths` are sorted; `live` was listed after them and before the marks.
  std::vector<std::string> DeadSegments(const std::vector<std::string>& paths, const Servers& live) const;

 private:
  struct Writer {
    client::Epoch epoch;
    uint64_t file_floor = 0;
  };

  void Need(client::LogId log, uint64_t segment);

  std::set<TableId> tables_;
  std::set<std::string> files_;
  std::map<client::TabletId, Writer> writers_;
  std::map<client::LogId, uint64_t> first_needed_;
};

}  // namespace tabletop::master
