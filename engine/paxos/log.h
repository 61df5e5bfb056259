#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/paxos/image.h"

namespace tabletop::paxos {

// A replica's log in memory: a snapshot, the entries around and after it, and how far they are chosen and saved.
class Log {
 public:
  explicit Log(Image image);

  // The entries after this slot are at hand. It trails the snapshot, so that a follower who is only a little behind
  // does not need one.
  Slot base() const { return base_.slot; }
  Position last() const { return PositionAt(base_.slot + entries_.size()); }
  Position PositionAt(Slot slot) const { return slot == base_.slot ? base_ : Position{At(slot).ballot, slot}; }
  const Entry& At(Slot slot) const;
  // The entries from `first` on that fit in `limit`, and at least one if there is any.
  std::vector<Entry> Slice(Slot first, ByteCount limit) const;
  // Whether this log agrees up to `position` with a current leader's that has it.
  bool Matches(Position position) const;
  // Puts `entry` at `slot`, which is not committed, in place of everything from there on.
  void Put(Slot slot, Entry entry);

  Slot committed() const { return committed_; }
  void Commit(Slot slot) { committed_ = std::max(committed_, slot); }

  // A roster counts from the moment that it is in the log, chosen or not.
  const Roster& roster() const { return RosterAt(roster_slot_); }
  Slot roster_slot() const { return roster_slot_; }
  const Roster& RosterAt(Slot slot) const;

  const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
  // Adopts a snapshot of this log's own committed entries.
  void Compact(std::shared_ptr<const Snapshot> snapshot);
  // Gives up every entry for a leader's snapshot, which this log does not match.
  void Reset(std::shared_ptr<const Snapshot> snapshot);

  // The disk agrees with memory up to here.
  Slot saved() const { return saved_; }
  bool changed() const { return changed_; }
  // What has changed since the last call; or, if `whole`, all that follows the snapshot.
  Update BeginSave(bool whole);
  void FinishSave() { saved_ = saving_; }

 private:
  Slot LastChangeOfRoster(Slot slot) const;
  void ChangeAfter(Slot slot);

  std::shared_ptr<const Snapshot> snapshot_;
  Position base_;
  std::deque<Entry> entries_;
  Slot committed_;
  Slot roster_slot_ = 0;
  Slot saved_ = 0;
  Slot saving_ = 0;  // What `saved_` will be once the save under way is done.
  bool changed_ = true;
};

}  // namespace tabletop::paxos
