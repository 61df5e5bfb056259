#include "engine/storage/sieve.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tabletop::storage {
namespace {

// Gives whether that raised it.
bool RaiseStamp(Stamp& stamp, Stamp to) { return std::exchange(stamp, std::max(stamp, to)) < to; }

uint64_t VersionLimit(uint32_t max_versions) { return max_versions == 0 ? UINT64_MAX : max_versions; }

}  // namespace

bool Sieve::Keeps(const Entry& entry) {
  const Key& key = entry.key;
  Enter(key);
  if (key.kind == Kind::kRowTombstone) return RaiseStamp(row_deleted_, key.stamp);
  if (key.kind == Kind::kFamilyTombstone) return RaiseStamp(family_deleted_, key.stamp);
  if (key.stamp < family_deleted_) return false;
  while (!deletions_.empty() && deletions_.rbegin()->first > key.timestamp) deletions_.erase(--deletions_.end());
  return key.kind == Kind::kCell ? KeepsCell(key) : KeepsColumnTombstone(entry);
}

void Sieve::Enter(const Key& key) {
  const bool new_row = key.row != row_;
  const bool new_family = new_row || key.family != family_id_;
  if (new_row) {
    row_ = key.row;
    row_deleted_ = {};
  }
  if (new_family) {
    family_id_ = key.family;
    family_ = schema_.Find(key.family);
    family_deleted_ = row_deleted_;
  }
  if (new_family || key.qualifier != qualifier_) {
    qualifier_ = key.qualifier;
    deletions_.clear();
    last_timestamp_ = -1;
    versions_left_ = std::min(VersionLimit(max_versions_), VersionLimit(family_ ? family_->max_versions : 0));
  }
}

bool Sieve::KeepsColumnTombstone(const Entry& entry) {
  const Stamp stamp = entry.key.stamp;
  const auto narrower = deletions_.upper_bound(entry.oldest);
  if (narrower != deletions_.begin() && std::prev(narrower)->second >= stamp) return false;
  const auto later = std::find_if(narrower, deletions_.end(), [&](const auto& other) { return other.second > stamp; });
  deletions_.erase(narrower, later);
  deletions_[entry.oldest] = stamp;
  return true;
}

bool Sieve::KeepsCell(const Key& key) {
  const bool overwritten = std::exchange(last_timestamp_, key.timestamp) == key.timestamp;
  const bool deleted = !deletions_.empty() && deletions_.rbegin()->second > key.stamp;
  if (overwritten || deleted || column_full()) return false;
  --versions_left_;
  return true;
}

}  // namespace tabletop::storage
