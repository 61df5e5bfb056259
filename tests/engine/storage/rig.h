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
inline const Schema kTestSchema{{{FamilyId{1}, "all"},
                                 {.id = {2}, .name = "one", .rule = Rule::MaxVersions(1)},
                                 {.id = {300}, .name = "two", .rule = Rule::MaxVersions(2)}}};

// Plays the tablet server's part for Stores, with files in memory that take time to read. Each call runs to its end.
class Rig {
 public:
  explicit Rig(const Settings& chosen = {}) : settings(chosen), cache(chosen) {}

  Env& env() { return process_.env(); }
  template <typename T>
  T Await(Task<T> task) {
    return test::Await(process_, std::move(task));
  }

  Store NewStore(std::vector<SstableRef> sstables = {}, KeyRange range = {}) {
    return {env(), settings, schema, std::move(range), std::move(sstables)};
  }

  // Resolves the change under the next stamp, and applies it. The server's time is the stamp's.
  absl::StatusOr<Resolution> Change(Store& store, const RowChange& change);
  void Mutate(Store& store, std::string row, std::vector<Mutation> mutations);

  // Reads to the end, with a pause after each batch, and joins the pieces of rows. It checks that the batches are well
  // formed.
  Task<absl::StatusOr<std::vector<Row>>> Drain(RowStream& stream, ByteCount byte_limit, Duration pause = {});
  absl::StatusOr<std::vector<Row>> Scan(const Store& store, const ReadOptions& options = {});
  Counters& counters() { return cache.counters(); }

  // Writes a new file, and opens it.
  absl::StatusOr<SstableRef> Write(const Merge& merge, std::string attachment = "");
  absl::StatusOr<SstableRef> Open(const std::string& name, KeyRange range = {});
  void Flush(Store& store);
  void Compact(Store& store, Compaction kind);

  Settings settings;
  Schema schema = kTestSchema;  // Of new Stores.
  Cache cache;
  std::map<std::string, std::string> files;
  Duration read_latency = 1ms;
  absl::Status io_status;  // What every read and append gives.
  size_t appends = 0;
  Stamp last_stamp;

 private:
  sim::Simulator simulator_{1, {1, 1, 1}};
  sim::Process& process_ = test::AddClient(simulator_);
};

}  // namespace tabletop::storage
