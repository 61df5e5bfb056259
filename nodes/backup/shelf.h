// The files of a backup directory.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/runtime/disk.h"
#include "nodes/backup/backup.h"
#include "nodes/client/snapshot.h"

namespace tabletop::backup {

// A copy of one SSTable.
struct Data {
  std::string name;  // In the directory.
  ByteCount size = 0;
  uint64_t checksum = 0;
  // Of its last bytes, which hold its index and latest stamp. Two clusters, or two copies of one, may give one path to
  // different files.
  uint64_t fingerprint = 0;
  TT_FIELDS(name, size, checksum, fingerprint);
};

struct SavedTable {
  client::TableInfo info;
  client::Manifest manifest;
  TT_FIELDS(info, manifest);
};

// All of one backup but its data.
struct Index {
  uint64_t number = 0;
  WallTime taken;
  std::map<std::string, SavedTable> tables;
  std::map<std::string, Data> data;  // By the path that the manifests give.
  ByteCount copied = 0;
  bool partial = false;
  std::optional<uint32_t> cluster;
  TT_FIELDS(number, taken, tables, data, copied, partial, cluster);

  Summary Summarize() const;
};

class Shelf {
 public:
  using Source = std::function<Task<absl::StatusOr<std::string>>(ByteCount offset, ByteCount length)>;
  using Sink = std::function<Task<absl::Status>(std::string bytes)>;

  enum class Use { kRead, kWrite };

  // FAILED_PRECONDITION if the directory holds anything that is no part of a backup, unless it also holds a backup and
  // is only to be read.
  static Task<absl::StatusOr<Shelf>> Open(Disk& directory, Use use);

  // Of its backups, ascending.
  const std::vector<uint64_t>& numbers() const { return numbers_; }
  uint64_t next_number() const { return numbers_.empty() ? 1 : numbers_.back() + 1; }

  // DATA_LOSS if it is damaged; FAILED_PRECONDITION for a newer format.
  Task<absl::StatusOr<Index>> Load(uint64_t number) const;
  // Makes the backup exist. Its data must have been written.
  Task<absl::Status> Publish(const Index& index);
  // Removes those backups, and all data that no other needs.
  Task<absl::Status> Discard(const std::set<uint64_t>& surplus);

  // A new data file of the next backup, synced, with no fingerprint yet.
  Task<absl::StatusOr<Data>> Write(ByteCount size, const Source& source);
  // Gives `sink` the bytes, if there is one. Only at their end does it know whether they are DATA_LOSS.
  Task<absl::Status> Read(const Data& data, const Sink& sink = nullptr) const;

 private:
  explicit Shelf(Disk& directory) : directory_(&directory) {}

  Disk* directory_;
  std::vector<uint64_t> numbers_;
  uint64_t written_ = 0;
};

}  // namespace tabletop::backup
