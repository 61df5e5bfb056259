#include "nodes/tablet/replica.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/runtime/seam.h"
#include "nodes/replication/cargo.h"
#include "nodes/replication/events.h"
#include "nodes/tablet/tablet.h"

namespace tabletop::tablet {

// Keeps clients' changes off some rows, so that none is decided without an arrival and then stamped after it.
class Replica::RowLocks {
 public:
  explicit RowLocks(Tablet& tablet) : tablet_(tablet) {}
  RowLocks(const RowLocks&) = delete;
  ~RowLocks() {
    for (const std::string& row : rows_) tablet_.locked_rows_.erase(row);
    tablet_.unlocked_.NotifyAll();
  }

  // Comes first. It locks the empty key, which is no row's: arrivals then go one at a time, and a split waits for them.
  Task<> Enter() {
    while (tablet_.state_ == Tablet::State::kQuiescing || tablet_.locked_rows_.contains("")) {
      co_await tablet_.unlocked_.Next();
    }
    tablet_.locked_rows_.insert(*rows_.emplace().first);
  }

  Task<> Lock(const std::vector<storage::RowEdit>& edits) {
    for (const storage::RowEdit& edit : edits) {
      if (rows_.contains(edit.row)) continue;
      while (tablet_.locked_rows_.contains(edit.row)) co_await tablet_.unlocked_.Next();
      tablet_.locked_rows_.insert(*rows_.insert(edit.row).first);
    }
  }

 private:
  Tablet& tablet_;
  std::set<std::string> rows_;
};

void Replica::Restore(std::optional<client::Standing> standing) {
  standing_ = std::move(standing);
  written_ = changed_at_ = news_ = tablet_.applied().time;
  waiting_at_ = env_.Now();
  changed_.NotifyAll();
  if (!standing_) return;
  standing_->received = standing_->received.Within(tablet_.range());
  standing_->settled = standing_->settled.Within(tablet_.range());
}

void Replica::Apply(const LogRecord& record) {
  storage::Store& store = tablet_.store();
  const uint64_t time = record.edit.stamp.time;
  if (record.arrival) {
    for (const storage::RowEdit& edit : record.arrival->edits) store.Apply(edit);
    if (standing_ && standing_->site == record.arrival->site) Note(*record.arrival, time);
  } else if (!record.edit.empty()) {
    // A tombstone that is still on its way may delete these cells, and not the ones that they would evict.
    storage::RowEdit edit = record.edit;
    for (storage::Put& put : edit.puts) put.evicts_older = false;
    store.Apply(edit);
    written_ = time;
    if (standing_) NoteChange(time);
  }
  changed_.NotifyAll();
}

Task<> Replica::Drain() {
  RowLocks locks(tablet_);
  co_await locks.Enter();
}

void Replica::NoteChange(uint64_t time) {
  changed_at_ = news_ = time;
  if (standing_->waiting_since == 0) WaitSince(time);
}

void Replica::WaitSince(uint64_t time) {
  if (std::exchange(standing_->waiting_since, time) != time) waiting_at_ = env_.Now();
}

Duration Replica::Lag() const {
  const uint64_t since = standing_->waiting_since;
  if (since == 0) return 0s;
  const uint64_t age = std::max(tablet_.WallMicros(), since) - since;
  return std::max<Duration>(static_cast<int64_t>(age) * 1us, env_.Now() - waiting_at_);
}

void Replica::Note(const Arrival& arrival, uint64_t time) {
  client::Standing& standing = *standing_;
  standing.received.Raise(arrival.received);
  standing.settled.Raise(arrival.settled);
  if (arrival.unsettles) NoteChange(time);
  if (arrival.peer_waits) news_ = time;
  if (arrival.peer_gave_up) standing.asked = time;
  const uint64_t settled = standing.settled.Least(tablet_.range());
  if (standing.waiting_since == 0) return;
  WaitSince(settled >= changed_at_ ? 0 : std::max(standing.waiting_since, settled + 1));
}

absl::StatusOr<client::Peer> Replica::Admit(client::LinkId link, std::string_view row) const {
  RETURN_IF_ERROR(tablet_.CheckServing({row}));
  RETURN_IF_ERROR(tablet_.CheckNotDropped());
  const std::optional<client::Peer>& peer = tablet_.info_->peer;
  if (!peer || peer->link != link) {
    return absl::FailedPreconditionError(
        "replication of the table has been stopped, or started afresh, at one site; do the same at both");
  }
  if (standing_ && standing_->site == peer->site) return *peer;
  return absl::ResourceExhaustedError("its tablet is getting ready to replicate");
}

uint64_t Replica::Shipped(const KeyRange& rows, client::Frontier delivered) const {
  delivered.Raise(standing_->settled);
  return delivered.Least(rows);
}

Task<absl::StatusOr<replication::StandingRequest::Reply>> Replica::Report(const replication::StandingRequest& request) {
  const KeyRange range = tablet_.range();
  for (const Time end = env_.Now() + request.wait;; co_await changed_.Next(end)) {
    CO_RETURN_IF_ERROR(Admit(request.link, request.row).status());
    const bool news = Shipped(tablet_.range(), request.delivered) < news_;
    const uint64_t since = standing_->waiting_since;
    if (!news && env_.Now() < end && tablet_.range() == range && (since != 0 || !request.was_waiting)) continue;
    co_return replication::StandingRequest::Reply{
        .range = tablet_.range(),
        .news = news,
        .waiting_since = since,
        .lag = Lag(),
        .resynchronising = since != 0 && standing_->settled.Least(tablet_.range()) < ListsUntil()};
  }
}

Task<absl::StatusOr<replication::TickRequest::Reply>> Replica::Tick(const replication::TickRequest& request) {
  CO_RETURN_IF_ERROR(tablet_.context_.LogOf(tablet_.table()).CheckRoom());
  RowLocks locks(tablet_);
  co_await locks.Enter();
  CO_ASSIGN_OR_RETURN(const client::Peer peer, Admit(request.link, request.row));
  co_await Log({.site = peer.site, .unsettles = true}, 0);
  co_return replication::TickRequest::Reply{tablet_.range(), tablet_.applied().time};
}

// Every later owner starts from a stamp no lower than the last that was applied here, so `through` is a safe promise.
Task<absl::StatusOr<replication::Shipment>> Replica::Collect(const replication::CollectRequest& request) {
  CO_ASSIGN_OR_RETURN(const client::Peer peer, Admit(request.link, request.row));
  if (giving_up_) co_return absl::ResourceExhaustedError("its tablet is committing a compaction");
  const KeyRange rows{request.row, tablet_.range().end};
  const uint64_t since = Shipped(rows, request.delivered);
  replication::Shipment shipment{.link = peer.link,
                                 .wins_ties = peer.wins_ties,
                                 .rows = rows,
                                 .since = since,
                                 .through = tablet_.applied().time,
                                 .seen = standing_->received.Within(rows),
                                 .waiting = standing_->waiting_since != 0,
                                 .lists = since < ListsUntil(),
                                 .gave_up = since < standing_->gave_up};
  if (since < written_ || shipment.lists) {
    CO_RETURN_IF_ERROR(co_await replication::Pack(env_, tablet_.store(), peer, shipment));
  }
  co_return shipment;
}

Task<absl::StatusOr<replication::DeliverRequest::Reply>> Replica::Deliver(replication::Shipment shipment) {
  CO_RETURN_IF_ERROR(tablet_.context_.LogOf(tablet_.table()).CheckRoom());
  RowLocks locks(tablet_);
  co_await locks.Enter();
  CO_ASSIGN_OR_RETURN(const client::Peer peer, Admit(shipment.link, shipment.rows.start));
  if (shipment.wins_ties == peer.wins_ties) {
    co_return absl::FailedPreconditionError("just one of the two sites must win ties; start replication afresh");
  }
  shipment.rows = shipment.rows.Intersect(tablet_.range());
  const uint64_t received = standing_->received.Least(shipment.rows);
  if (received < shipment.since) {
    co_return absl::FailedPreconditionError(
        "the receiving site has lost changes that it once had, as if its disks were put back; start replication "
        "afresh");
  }
  if (received >= shipment.through) {
    Probe<"replication.shipment-repeated">(env_);
    co_return replication::DeliverRequest::Reply{shipment.rows.end};
  }
  CO_RETURN_IF_ERROR(tablet_.AdmitWrite());

  std::vector<storage::RowEdit> erasures;
  if (shipment.lists) {
    CO_ASSIGN_OR_RETURN(erasures, co_await replication::FindErasures(env_, tablet_.store(), peer, shipment));
  }
  const replication::Resynchronised resynchronised{tablet_.table(), shipment.rows, erasures.size()};
  Arrival arrival{.site = peer.site,
                  .settled = shipment.seen.Within(shipment.rows),
                  .peer_waits = shipment.waiting,
                  .peer_gave_up = shipment.gave_up};
  CO_ASSIGN_OR_RETURN(arrival.edits,
                      replication::Unpack(shipment, tablet_.store().schema(), peer, standing_->received));
  std::ranges::move(erasures, std::back_inserter(arrival.edits));
  arrival.unsettles = !arrival.edits.empty() || shipment.gave_up;
  arrival.received.Raise(shipment.rows, shipment.through);
  co_await locks.Lock(arrival.edits);
  co_await Log(std::move(arrival), shipment.through);

  if (resynchronised.erased > 0) Probe<"replication.cells-erased">(env_);
  if (shipment.lists) env_.Emit(resynchronised);
  co_return replication::DeliverRequest::Reply{shipment.rows.end};
}

// The record's stamp is later than `after`, and so are those of all the writes that follow it.
Task<> Replica::Log(Arrival arrival, uint64_t after) {
  tablet_.issued_.time = std::max(tablet_.issued_.time, after);
  const LogRecord record{
      .table = tablet_.table(), .edit = {tablet_.range().start, tablet_.NextStamp()}, .arrival = std::move(arrival)};
  co_await tablet_.context_.LogOf(tablet_.table()).Commit(record, [&] { tablet_.Apply(record); });
}

uint64_t Replica::BeginGivingUp() {
  giving_up_ = true;
  return standing_->gave_up = tablet_.applied().time + 1;
}

}  // namespace tabletop::tablet
