#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "engine/storage/entry.h"
#include "engine/storage/layers.h"

namespace tabletop::storage {

// Tells, in one pass over sorted entries, which of them still matter. Reads and merges both decide by it, which is why
// a merge cannot change what a read gives.
class Sieve {
 public:
  struct Options {
    uint32_t max_versions = 0;                 // Unless it is 0, a limit on every column.
    bool with_collected = false;               // See ReadOptions.
    std::span<const std::string> spared_rows;  // See Merge.
    uint64_t settled_before = UINT64_MAX;      // Likewise.
  };

  // It judges by the schema and the horizon of `layers`.
  Sieve(const Layers& layers, Options options) : layers_(layers), options_(options) {}

  // True for a cell that is not deleted, overwritten or collected, and for a tombstone that says
  // something that those before it do not. Entries come in order; the rest of a column or family may be left out.
  bool Keeps(const Entry& entry);
  // Lets the entries of the same row come again.
  void Reset() { row_.clear(); }

  // These speak of the last entry. The family is null for a row tombstone, and for one that the schema lacks.
  const Family* family() const { return family_; }
  std::string_view qualifier() const { return qualifier_; }
  // It will keep no more of the column's cells.
  bool column_full() const { return column_full_; }
  // Whether a cell's fate depends on how many come before it. If not, cells may be left out anywhere.
  bool counts_versions() const;
  // All that is left of the row, the family or the column is deleted, if it has a lower stamp than this.
  Stamp row_deleted() const { return row_deleted_; }
  Stamp family_deleted() const { return family_deleted_; }
  Stamp column_deleted() const;

  bool spared_any() const { return spared_any_; }

 private:
  void Enter(const Key& key);
  bool KeepsColumnTombstone(const Entry& entry);
  bool KeepsCell(const Key& key);
  bool Collects(Timestamp timestamp) const;

  const Layers& layers_;
  Options options_;
  bool spared_any_ = false;

  std::string row_;
  Stamp row_deleted_;
  bool row_spared_ = false;

  FamilyId family_id_;
  const Family* family_ = nullptr;
  Stamp family_deleted_;  // At least row_deleted_.

  std::string qualifier_;
  // The column's tombstones that may cover what is still to come, by the oldest timestamp that each covers. None
  // includes another, so their stamps rise too, and the last one decides.
  std::map<Timestamp, Stamp> deletions_;
  Timestamp last_timestamp_ = kPastOldest;  // Of a cell.
  uint64_t versions_ = 0;                   // Kept so far.
  bool column_full_ = false;
};

}  // namespace tabletop::storage
