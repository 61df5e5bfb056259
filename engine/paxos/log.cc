#include "engine/paxos/log.h"

#include <algorithm>
#include <limits>

#include "engine/runtime/check.h"
#include "engine/runtime/codec.h"

namespace tabletop::paxos {

Log::Log(Image image)
    : snapshot_(std::move(image.snapshot)),
      base_(snapshot_->last),
      entries_(std::move_iterator(image.tail.entries.begin()), std::move_iterator(image.tail.entries.end())),
      committed_(std::max(base_.slot, image.tail.committed)) {
  roster_slot_ = LastChangeOfRoster(last().slot);
}

const Entry& Log::At(Slot slot) const {
  TT_CHECK(slot > base_.slot && slot - base_.slot <= entries_.size());
  return entries_[slot - base_.slot - 1];
}

std::vector<Entry> Log::Slice(Slot first, ByteCount limit) const {
  std::vector<Entry> slice;
  ByteCount size = 0;
  for (Slot slot = first, end = last().slot; slot <= end; ++slot) {
    size += codec::Measure(At(slot));
    if (size > limit && !slice.empty()) break;
    slice.push_back(At(slot));
  }
  return slice;
}

bool Log::Matches(Position position) const {
  return position.slot <= committed_ || (position.slot <= last().slot && PositionAt(position.slot) == position);
}

void Log::Put(Slot slot, Entry entry) {
  TT_CHECK(slot > committed_ && slot <= last().slot + 1);
  entries_.resize(slot - 1 - base_.slot);
  entries_.push_back(std::move(entry));
  if (roster_slot_ >= slot || entries_.back().roster) roster_slot_ = LastChangeOfRoster(slot);
  ChangeAfter(slot - 1);
}

const Roster& Log::RosterAt(Slot slot) const {
  const Slot change = slot >= roster_slot_ ? roster_slot_ : LastChangeOfRoster(slot);
  return change > snapshot_->last.slot ? *At(change).roster : snapshot_->roster;
}

void Log::Compact(std::shared_ptr<const Snapshot> snapshot) {
  TT_CHECK(snapshot->last.slot >= snapshot_->last.slot && snapshot->last.slot <= committed_);
  entries_.erase(entries_.begin(), entries_.begin() + (snapshot_->last.slot - base_.slot));
  base_ = snapshot_->last;
  snapshot_ = std::move(snapshot);
  changed_ = true;
}

void Log::Reset(std::shared_ptr<const Snapshot> snapshot) {
  ChangeAfter(committed_);
  entries_.clear();
  snapshot_ = std::move(snapshot);
  base_ = snapshot_->last;
  committed_ = roster_slot_ = base_.slot;
}

Update Log::BeginSave(bool whole) {
  const Slot first = (whole ? snapshot_->last.slot : saving_) + 1;
  saving_ = last().slot;
  changed_ = false;
  return {.committed = committed_, .first = first, .entries = Slice(first, std::numeric_limits<ByteCount>::max())};
}

Slot Log::LastChangeOfRoster(Slot slot) const {
  while (slot > snapshot_->last.slot && !At(slot).roster) --slot;
  return slot;
}

void Log::ChangeAfter(Slot slot) {
  saved_ = std::min(saved_, slot);
  saving_ = std::min(saving_, slot);
  changed_ = true;
}

}  // namespace tabletop::paxos
