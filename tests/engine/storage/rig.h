#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/storage/resolve.h"
#include "engine/storage/store.h"
#include "tests/support/simulation.h"

namespace tabletop::storage {

// Families that keep every version, one, and two.
inline const Schema kTestSchema{{{FamilyId{1}, "all"}, {FamilyId{2}, "one", 1}, {FamilyId{300}, "two", 2}}};

// Plays the tablet server's part for Stores, with files in memory that take time to read. Each call runs to its end.
class Rig {
 public:
  explicit Rig(const Settings& chosen = {}) : settings(chosen), cache(chosen.block_cache_size) {}

  Env& env() { return process_.env(); }
  template <typename T>
  T Await(Task<T> task) {
    return test::Await(process_, std::move(task));
  }

  Store NewStore(std::vector<SstableRef> sstables = {}, KeyRange range = {}) {
    return {env(), settings, kTestSchema, std::move(range), std::move(sstables)};
  }

  // Resolves the change under the next stamp, and applies it. The server's time is the stamp's.
  absl::StatusOr<Resolution> Change(Store& store, const RowChange& change);
  void Mutate(Store& store, std::string row, std::vector<Mutation> mutations);

  // Writes a new file, and opens it.
  absl::StatusOr<SstableRef> Write(const Merge& merge, std::string attachment = "");
  absl::StatusOr<SstableRef> Open(const std::string& name, KeyRange range = {});
  void Flush(Store& store);
  void Compact(Store& store, Compaction kind);

  Settings settings;
  BlockCache cache;
  std::map<std::string, std::string> files;
  Duration read_latency = 1ms;
  absl::Status io_status;  // What every read and append gives.
  size_t reads = 0;
  size_t appends = 0;
  Stamp last_stamp;

 private:
  sim::Simulator simulator_{1, {1, 1, 1}};
  sim::Process& process_ = test::AddClient(simulator_);
};

}  // namespace tabletop::storage
