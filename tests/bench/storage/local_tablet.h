#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/storage/store.h"

namespace tabletop::bench {

class LocalFile;

// Drives a Store as a tablet server does, but with its log and its SSTables in a local directory.
class LocalTablet {
 public:
  // It starts with no data, and removes each file when it is done with it.
  LocalTablet(Env& env, std::string directory, const storage::Settings& settings, Schema schema,
              ByteCount memtable_size);
  ~LocalTablet();

  // Resolves, logs and applies the change, and flushes the memtable if that fills it. The log is not synced.
  Task<> Mutate(const RowChange& change);
  // Then runs the compactions that are due.
  Task<> Flush();

  const storage::Store& store() const { return store_; }

 private:
  std::unique_ptr<LocalFile> NewFile();
  Task<> Merge(storage::Merge merge);

  Env& env_;
  std::string directory_;
  storage::Settings settings_;
  ByteCount memtable_size_;
  storage::Cache cache_;
  storage::Store store_;
  uint64_t files_ = 0;
  std::unique_ptr<LocalFile> log_;
  std::string payload_;
  std::string batch_;
  Stamp stamp_;
};

}  // namespace tabletop::bench
