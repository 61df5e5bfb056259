#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/row_set.h"
#include "engine/runtime/env.h"
#include "engine/storage/compaction_picker.h"
#include "engine/storage/layers.h"
#include "engine/storage/merge.h"
#include "engine/storage/resolve.h"
#include "engine/storage/row_edit.h"
#include "engine/storage/row_stream.h"
#include "engine/storage/settings.h"
#include "engine/storage/snapshot.h"

namespace tabletop::storage {

// One tablet's log-structured merge tree: a memtable, frozen memtables and SSTables. The caller logs the edits, names
// the files and records which of them count. A flush or a compaction goes like this:
//
//   Merge merge = store.PlanFlush();                     // After Freeze. Or PlanCompaction.
//   WriteMerge(env, settings, merge, attachment, sink);
//   SstableRef output{Sstable::Open(source, cache), name, merge.inputs.range};
//   ... commit store.SstablesAfter(merge, output) ...
//   store.Install(merge, output);
//
// One flush and one compaction may be under way at once, and anything else may happen meanwhile, even a Split. No
// read's result depends on any of it.
class Store {
 public:
  // `sstables` are oldest first. To join two neighbours, flush both and give one's SSTables after the other's, each
  // with the range that it had there, and the later of their horizons.
  Store(Env& env, const Settings& settings, Schema schema, KeyRange range, std::vector<SstableRef> sstables = {});
  Store(Store&&) = default;

  // These three references last until the next Freeze, Install, Split, SetSchema or AdvanceHorizon.
  const Schema& schema() const { return layers_->schema; }
  const KeyRange& range() const { return layers_->range; }
  const std::vector<SstableRef>& sstables() const { return layers_->sstables; }
  // No put or tombstone that it has ever held had a higher stamp.
  Stamp LastStamp() const { return layers_->LastStamp(); }

  // For the reads and merges that start from now on. A dropped family's cells are gone at once, and edits that were
  // resolved under an earlier schema may still be applied. Loosening a rule may uncover cells that the old one had
  // collected, if they are still stored.
  void SetSchema(Schema schema);

  // The time from which rules measure cells' ages. It starts at 0, and a lower one is ignored. Reads and merges act on
  // it at once, so store it durably first, and give it to the tablet's next Store before that is used.
  void AdvanceHorizon(Timestamp horizon);
  Timestamp horizon() const { return layers_->horizon; }

  // A row's edits must come in the order of their stamps, though replaying the latest of them again is harmless. An
  // edit outside the range is ignored, so the child of a split can replay its parent's log.
  // Another site's may come in any order, so long as no put evicts older ones and each merge is told what is settled.
  void Apply(const RowEdit& edit);

  // A read sees the edits applied before it starts and no later ones, and may outlive the Store. It validates its
  // options itself. A file that cannot be read gives DATA_LOSS or UNAVAILABLE; any other error is the request's own.
  //
  // A row that does not exist has no cells. OUT_OF_RANGE for a row outside the range, and FAILED_PRECONDITION if what
  // is read of it passes kMaxRowSize.
  Task<absl::StatusOr<Row>> ReadRow(std::string_view key, const ReadOptions& options = {}) const;
  // Those of `rows` that are here, up to `row_limit` of them (0 is no limit).
  absl::StatusOr<RowStream> Read(const RowSet& rows, ReadOptions options, Order order = Order::kAscending,
                                 uint64_t row_limit = 0) const;
  // For VisitEntries.
  Snapshot snapshot() const { return Snapshot(layers_); }
  // What Resolve needs to know of the row, for a change that NeedsRead and has passed Validate under schema().
  Task<absl::StatusOr<Basis>> ReadBasis(const RowChange& change) const;

  // Memory. It grows with every edit, overwrites too, so it also bounds the log that a recovery must replay.
  ByteCount memtable_bytes() const;
  ByteCount frozen_bytes() const;
  // About the size of all the data within the range, before compression. These three take constant time.
  ByteCount total_bytes() const;

  // Sets the memtable aside for the next flush, unless it is empty.
  void Freeze();
  // Of the memtables that are frozen now. With none, the SSTable will hold only its attachment.
  Merge PlanFlush() const;
  // Give `settled_before` (see Merge) if the store holds another site's entries. It counts only for a compaction of all
  // the SSTables, since then any layer may have the earliest stamps.
  std::optional<Merge> PlanCompaction(Compaction kind = Compaction::kMerging,
                                      std::optional<uint64_t> settled_before = std::nullopt) const;
  // What sstables() would be after Install.
  std::vector<SstableRef> SstablesAfter(const Merge& merge, SstableRef output) const;
  // Replaces the merge's inputs with its output.
  void Install(const Merge& merge, SstableRef output);

  // Ascending keys about `spacing` bytes apart, and last the range's end with the whole size. Offsets count from the
  // range's start. It reads no file, and walks the memtables.
  std::vector<KeySample> SampleKeys(ByteCount spacing) const;
  // A row near the middle, with data before it; nothing if no two rows are known. It walks the memtables.
  std::optional<std::string> SplitKey() const;
  // Freezes the memtable, gives away the rows before `key`, and keeps the rest. Both halves keep every SSTable and
  // frozen memtable, shared. `key` must be in the range and not its start.
  Store Split(std::string_view key);

 private:
  // Replaces layers_. `frozen` has every layer but the memtable that is being written.
  void Publish(Layers frozen);
  Layers FrozenMemtables() const;
  // For a merge of what comes before these: see Merge::spared_rows.
  std::vector<std::string> RowsToSpare(std::span<const SstableRef> later_sstables,
                                       std::span<const std::shared_ptr<const Memtable>> later_memtables) const;

  Env& env_;
  Settings settings_;
  std::shared_ptr<Memtable> memtable_;
  std::shared_ptr<const Layers> layers_;  // With memtable_ last. Reads share it, so it is replaced and never changed.
  ByteCount frozen_bytes_ = 0;
  ByteCount settled_bytes_ = 0;                                   // total_bytes() without memtable_.
  mutable std::vector<std::weak_ptr<const uint64_t>> held_rows_;  // Hashes, each kept alive by a Basis.
};

}  // namespace tabletop::storage
