#pragma once

#include <absl/container/flat_hash_set.h>

#include <memory>
#include <string_view>

#include "engine/storage/store.h"
#include "nodes/tablet/blind_writes.h"
#include "nodes/tablet/completions.h"
#include "nodes/tablet/context.h"
#include "nodes/tablet/load_meter.h"
#include "nodes/tablet/reading.h"
#include "nodes/tablet/replica.h"

namespace tabletop::tablet {

// The read and write paths of one range of rows. Its Keeper does everything else.
class Tablet {
 public:
  // `applied` is the stamp of the last write in `store`; after a merge, the later of the two tablets'. First await
  // `context.tables.Get` for the table, and make the store with that schema: the tablet then keeps it up to date.
  Tablet(const Context& context, TableId table, storage::Store store, Completions completions, Stamp applied);

  TableId table() const { return table_; }
  const KeyRange& range() const { return store_.range(); }

  // Each is for a row that is in the range when it is called.
  Task<absl::StatusOr<Row>> Read(const client::ReadRowRequest& request);
  // Gives the first reply, of about `size` bytes, and leaves in `reading` the means to any others.
  Task<absl::StatusOr<Reading::Reply>> Scan(const client::ScanRequest& request, ByteCount size,
                                            std::optional<Reading>& reading);
  absl::StatusOr<client::SampleKeysRequest::Reply> SampleKeys(const client::SampleKeysRequest& request) const;
  Task<absl::StatusOr<client::MutateRequest::Reply>> Mutate(const client::MutateRequest& request);

  // Applies a record of an earlier owner's log, unless it is another tablet's or applied already. Says whether it did.
  bool Replay(const LogRecord& record);

  storage::Store& store() { return store_; }
  Replica& replica() { return replica_; }
  const Completions& completions() const { return completions_; }
  Stamp applied() const { return applied_; }
  uint64_t WallMicros() const;
  ByteCount unflushed_bytes() const { return store_.memtable_bytes() + store_.frozen_bytes(); }
  // Its recent requests. A split divides them between the halves.
  LoadMeter& load() { return load_; }
  // Raised when a flush may be due.
  Flag& flush_wanted() { return flush_wanted_; }

  // Holds new writes back, and waits for those under way. Follow it with Split or Close.
  Task<> Quiesce();
  // Gives away the rows before `key`, and takes writes again.
  std::shared_ptr<Tablet> Split(std::string_view key);
  // Answers nothing more.
  void Close();

 private:
  friend class Replica;

  enum class State { kServing, kQuiescing, kClosed };

  Task<> FollowTable();
  absl::Status CheckServing(client::Spot spot) const;
  absl::Status CheckNotDropped() const;
  absl::Status AdmitRead(std::string_view principal, const ReadOptions& options) const;
  absl::Status AdmitWrite() const;
  absl::Status Judge(const client::MutateRequest& request) const;
  ByteCount max_key_size() const { return client::MaxKeySize(client::LevelOf(table_) != client::Level::kUser); }
  Stamp NextStamp();
  void Apply(const LogRecord& record);

  const Context& context_;
  TableId table_;
  TableCache::Table info_;
  storage::Store store_;
  Completions completions_;
  Stamp applied_;
  Stamp issued_;

  LoadMeter load_{context_.env};
  State state_ = State::kServing;
  absl::flat_hash_set<std::string_view, std::hash<std::string_view>, std::equal_to<>> locked_rows_;
  BlindWrites blind_writes_;
  Signal unlocked_{context_.env};
  Flag flush_wanted_{context_.env};
  Replica replica_{*this, context_.env};
  Scope scope_{context_.env};
};

}  // namespace tabletop::tablet
