#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/model/schema.h"
#include "engine/storage/entry.h"

namespace tabletop::storage {

// Tells, in one pass over sorted entries, which of them still matter. Reads and merges both decide by it, which is why
// a merge cannot change what a read gives.
class Sieve {
 public:
  // A nonzero `max_versions` lowers every family's.
  explicit Sieve(const Schema& schema, uint32_t max_versions = 0) : schema_(schema), max_versions_(max_versions) {}

  // True for a cell that is not deleted, overwritten or beyond its family's limit, and for a tombstone that says
  // something that those before it do not. Entries come in order; the rest of a column or family may be left out.
  bool Keeps(const Entry& entry);

  // These speak of the last entry. The family is null for a row tombstone, and for one that the schema lacks.
  const Family* family() const { return family_; }
  bool column_full() const { return versions_left_ == 0; }
  // Valid until the next entry.
  Key AfterColumn() const { return {row_, family_id_, qualifier_, -1}; }
  Key AfterFamily() const { return {row_, family_id_.Next()}; }

 private:
  void Enter(const Key& key);
  bool KeepsColumnTombstone(const Entry& entry);
  bool KeepsCell(const Key& key);

  const Schema& schema_;
  uint32_t max_versions_;

  std::string row_;
  Stamp row_deleted_;

  FamilyId family_id_;
  const Family* family_ = nullptr;
  Stamp family_deleted_;  // At least row_deleted_.

  std::string qualifier_;
  // The column's tombstones that may cover what is still to come, by the oldest timestamp that each covers. None
  // includes another, so their stamps rise too, and the last one decides.
  std::map<Timestamp, Stamp> deletions_;
  Timestamp last_timestamp_ = -1;  // Of a cell.
  uint64_t versions_left_ = 0;
};

}  // namespace tabletop::storage
