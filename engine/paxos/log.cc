#include "engine/paxos/log.h"

#include <algorithm>
#include <iterator>
#include <limits>

#include "engine/runtime/check.h"
#include "engine/runtime/codec.h"

namespace tabletop::paxos {

Log::Log(Image image)
    : snapshot_(std::move(image.snapshot)),
      base_(snapshot_->last),
      entries_(std::move_iterator(image.tail.entries.begin()), std::move_iterator(image.tail.entries.end())),
      committed_(std::max(base_.slot, image.tail.committed)) {
  members_slot_ = LastChangeOfMembers(last().slot);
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
  if (members_slot_ >= slot || !entries_.back().members.empty()) members_slot_ = LastChangeOfMembers(slot);
  ChangeAfter(slot - 1);
}

const Members& Log::MembersAt(Slot slot) const {
  const Slot change = slot >= members_slot_ ? members_slot_ : LastChangeOfMembers(slot);
  return change > snapshot_->last.slot ? At(change).members : snapshot_->members;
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
  committed_ = members_slot_ = base_.slot;
}

Update Log::BeginSave(bool whole) {
  const Slot first = (whole ? snapshot_->last.slot : saving_) + 1;
  saving_ = last().slot;
  changed_ = false;
  return {.committed = committed_, .first = first, .entries = Slice(first, std::numeric_limits<ByteCount>::max())};
}

Slot Log::LastChangeOfMembers(Slot slot) const {
  while (slot > snapshot_->last.slot && At(slot).members.empty()) --slot;
  return slot;
}

void Log::ChangeAfter(Slot slot) {
  saved_ = std::min(saved_, slot);
  saving_ = std::min(saving_, slot);
  changed_ = true;
}

size_t Quorum(const Members& members) { return (members.size() - std::ranges::count(members, MemberId{})) / 2 + 1; }

}  // namespace tabletop::paxos
