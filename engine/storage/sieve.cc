#include "engine/storage/sieve.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/storage/bloom_filter.h"

namespace tabletop::storage {
namespace {

// Gives whether that raised it.
bool RaiseStamp(Stamp& stamp, Stamp to) { return std::exchange(stamp, std::max(stamp, to)) < to; }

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
  const bool new_row = CompareBytes(key.row, row_) != 0;
  const bool new_family = new_row || key.family != family_id_;
  if (new_row) {
    row_ = key.row;
    row_deleted_ = {};
    const auto holds = [&](const std::string& filter) { return FilterMayHold(filter, HashRow(row_)); };
    row_spared_ = std::ranges::any_of(options_.spared_rows, holds);
    spared_any_ |= row_spared_;
  }
  if (new_family) {
    if (std::exchange(family_id_, key.family) != key.family) family_ = layers_.schema.Find(key.family);
    family_deleted_ = row_deleted_;
  }
  const bool new_qualifier = CompareBytes(key.qualifier, qualifier_) != 0;
  if (new_qualifier) qualifier_ = key.qualifier;
  if (new_family || new_qualifier) {
    if (!deletions_.empty()) deletions_.clear();
    last_timestamp_ = kPastOldest;
    versions_ = 0;
    column_full_ = false;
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
  if (overwritten || deleted) return false;
  if (key.stamp.time >= options_.settled_before) {
    return family_ == nullptr || !family_->rule.Collects(0, key.timestamp, layers_.horizon);
  }
  if (column_full_) return false;
  column_full_ = Collects(key.timestamp);
  if (column_full_) return false;
  // The next cell is older, so if the rule would collect even this one in its place, there is no need to find it.
  column_full_ = ++versions_ == options_.max_versions || Collects(key.timestamp);
  return true;
}

bool Sieve::counts_versions() const {
  return options_.max_versions != 0 || (family_ != nullptr && family_->rule.Uses(Rule::Kind::kMaxVersions));
}

Stamp Sieve::column_deleted() const {
  return deletions_.empty() || deletions_.begin()->first > 0 ? Stamp{} : deletions_.begin()->second;
}

bool Sieve::Collects(Timestamp timestamp) const {
  if (family_ == nullptr || options_.with_collected) return false;
  return family_->rule.Collects(row_spared_ ? 0 : versions_, timestamp, layers_.horizon);
}

}  // namespace tabletop::storage
