#pragma once

#include <optional>

#include "nodes/client/descriptor.h"
#include "nodes/replication/messages.h"
#include "nodes/tablet/commit_log.h"

namespace tabletop::tablet {

class Tablet;

// A tablet's side of replication: it packs the tablet's own changes, takes in its peer's, and knows how far the two
// have come. Its standing changes with the log, and is stored with each flush. docs/replication.md has the protocol.
class Replica {
 public:
  Replica(Tablet& tablet, Env& env) : tablet_(tablet), env_(env), changed_(env) {}

  // Nothing unless the tablet holds, or may hold, a peer's entries.
  const std::optional<client::Standing>& standing() const { return standing_; }
  // For a tablet that has applied just what `standing` speaks of, and its own writes since.
  void Restore(std::optional<client::Standing> standing);
  // In place of the store's Apply, for an arrival or any record of a table that has a peer.
  void Apply(const LogRecord& record);
  // Waits for any arrival that is under way.
  Task<> Drain();
  // The tablet has closed.
  void Wake() { changed_.NotifyAll(); }

  Task<absl::StatusOr<replication::StandingRequest::Reply>> Report(const replication::StandingRequest& request);
  Task<absl::StatusOr<replication::TickRequest::Reply>> Tick(const replication::TickRequest& request);
  Task<absl::StatusOr<replication::Shipment>> Collect(const replication::CollectRequest& request);
  Task<absl::StatusOr<replication::DeliverRequest::Reply>> Deliver(replication::Shipment shipment);

  // Put these around the commit of a merge that drops what is not settled. Between them it ships nothing, and after
  // them it lists its cells. The first gives the new Standing::gave_up.
  uint64_t BeginGivingUp();
  void EndGivingUp() { giving_up_ = false; }

 private:
  class RowLocks;

  absl::StatusOr<client::Peer> Admit(client::LinkId link, std::string_view row) const;
  uint64_t Shipped(const KeyRange& rows, client::Frontier delivered) const;
  uint64_t ListsUntil() const { return std::max(standing_->gave_up, standing_->asked); }
  void Note(const Arrival& arrival, uint64_t time);
  void NoteChange(uint64_t time);
  void WaitSince(uint64_t time);
  Duration Lag() const;
  Task<> Log(Arrival arrival, uint64_t after);

  Tablet& tablet_;
  Env& env_;
  std::optional<client::Standing> standing_;
  // The times of the last records of three kinds, or later ones.
  uint64_t written_ = 0;     // A client's.
  uint64_t changed_at_ = 0;  // That, or an arrival that unsettles.
  uint64_t news_ = 0;        // One of those, or an arrival that the peer waits to hear of.
  // When Standing::waiting_since last changed here. That is a stamp's time, and may be far ahead of the clock.
  Time waiting_at_;
  bool giving_up_ = false;
  Signal changed_;
};

}  // namespace tabletop::tablet
