// What the workloads ask of a storage engine.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "engine/runtime/env.h"

namespace tabletop::bench {

// The settings that both engines are given. Each also has a Bloom filter on every file, no cache of rows, and a log
// that takes one write call for each put and is never synced.
struct Tuning {
  ByteCount memtable_size = 0;
  ByteCount cache_size = 0;
  ByteCount block_size = 8 * kKiB;
  int zstd_level = 1;
};

struct Record {
  std::array<char, 16> key_bytes;
  std::string_view value;  // Empty for a key that is absent.

  std::string_view key() const { return {key_bytes.data(), key_bytes.size()}; }
};

// Puts and gets go one record at a time. Whatever is read is checked against the records.
class Engine {
 public:
  virtual ~Engine() = default;

  // Starts again with no data.
  virtual void Reset() = 0;
  // Ends when every record is in an SSTable, and no compaction is due.
  virtual Task<> Put(std::span<const Record> records) = 0;
  virtual Task<> Get(std::span<const Record> records) = 0;
  // `records` are all that it holds, in order.
  virtual Task<> Scan(std::span<const Record> records) = 0;
};

std::unique_ptr<Engine> TabletopEngine(Env& env, std::string directory, const Tuning& tuning);
std::unique_ptr<Engine> RocksEngine(std::string directory, const Tuning& tuning);

}  // namespace tabletop::bench
