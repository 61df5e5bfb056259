#include "nodes/replication/cargo.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/runtime/describe.h"
#include "engine/runtime/seam.h"
#include "engine/storage/entries.h"

namespace tabletop::replication {
namespace {

using storage::Entry;
using storage::Kind;
using storage::RowEdit;

ByteCount ShipmentSize() { return Nudged<"replication.small-shipment">() ? 1 : kMiB; }

// A site's own stamps have site 0, whether or not it is paired. So the peer's go just after those of the same time; or,
// where ties are won, just before them.
Stamp StampOfPeer(uint64_t time, const client::Peer& peer) { return {time - (peer.wins_ties ? 1 : 0), peer.site}; }

// What came from an earlier peer counts as this site's own.
bool IsPeers(Stamp stamp, const client::Peer& peer) { return stamp.site >= peer.site; }

// As the site that wrote it has it.
uint64_t TimeOf(Stamp stamp, const client::Peer& peer) {
  return stamp.time + (IsPeers(stamp, peer) && peer.wins_ties ? 1 : 0);
}

// The same at both sites.
uint64_t Fingerprint(const storage::Key& cell, const Family& family, const client::Peer& peer) {
  const uint64_t version = Mix(Scramble(cell.timestamp), TimeOf(cell.stamp, peer));
  return Checksum(cell.qualifier, Checksum(family.name, Checksum(cell.row, version)));
}

void AddTo(RowEdit& edit, const Entry& entry) {
  const storage::Key& key = entry.key;
  if (key.kind == Kind::kCell) {
    edit.puts.push_back({key.family, std::string(key.qualifier), key.timestamp, std::string(entry.value)});
  } else if (key.kind == Kind::kColumnTombstone) {
    const Timestamp end = key.timestamp == storage::kNewest ? 0 : key.timestamp + 1;
    edit.tombstones.push_back({key.family, std::string(key.qualifier), {entry.oldest, end}});
  } else {
    edit.tombstones.push_back({key.family});
  }
}

absl::StatusOr<FamilyId> Counterpart(FamilyId theirs, const Shipment& shipment, const Schema& schema) {
  if (theirs == storage::kWholeRow) return theirs;
  const auto there = std::ranges::find(shipment.families, theirs, &Family::id);
  if (there == shipment.families.end()) return absl::InvalidArgumentError("the shipment does not describe a family");
  const Family* here = schema.Find(there->name);
  if (here != nullptr && here->rule == there->rule && here->aggregate == there->aggregate) return here->id;
  return absl::FailedPreconditionError(
      fmt::format("column family {} {} at the receiving site; make it the same at both", Quote(there->name),
                  here == nullptr ? "is missing" : "has another rule or aggregate"));
}

}  // namespace

Task<absl::Status> Pack(Env& env, const storage::Store& store, client::Peer peer, Shipment& shipment) {
  const ByteCount full = ShipmentSize();
  ByteCount size = 0;
  std::map<uint64_t, size_t> edits_of_row;  // By time.
  const auto pack = [&](const Entry& entry, const Family* family) {
    const storage::Key& key = entry.key;
    if (shipment.lists && key.kind == Kind::kCell) {
      shipment.cells.push_back(Fingerprint(key, *family, peer));
      size += sizeof(uint64_t);
    }
    if (IsPeers(key.stamp, peer) || key.stamp.time <= shipment.since) return size < full;
    size += entry.Size();
    if (size > kMaxRowSize) return false;

    if (!shipment.edits.empty() && shipment.edits.back().row != key.row) edits_of_row.clear();
    const auto [edit, is_new] = edits_of_row.try_emplace(key.stamp.time, shipment.edits.size());
    if (is_new) shipment.edits.push_back({std::string(key.row), {key.stamp.time}});
    AddTo(shipment.edits[edit->second], entry);
    if (family != nullptr && std::ranges::count(shipment.families, family->id, &Family::id) == 0) {
      shipment.families.push_back(*family);
    }
    return size < full;
  };
  const uint64_t since = shipment.lists ? 0 : shipment.since + 1;
  CO_ASSIGN_OR_RETURN(shipment.rows.end, co_await VisitEntries(env, store.snapshot(), shipment.rows, since, pack));
  if (size > kMaxRowSize) {
    co_return absl::FailedPreconditionError(
        fmt::format("one of the rows before {} has more than {} to ship; delete it, or some of its cells",
                    shipment.rows.end.empty() ? "the end" : Quote(shipment.rows.end), FormatBytes(kMaxRowSize)));
  }
  if (shipment.lists) std::ranges::sort(shipment.cells);
  co_return absl::OkStatus();
}

absl::StatusOr<std::vector<RowEdit>> Unpack(const Shipment& shipment, const Schema& schema, const client::Peer& peer,
                                            const Frontier& received) {
  std::vector<RowEdit> edits;
  for (const RowEdit& theirs : shipment.edits) {
    if (!shipment.rows.Contains(theirs.row) || theirs.stamp.time <= received.At(theirs.row)) continue;
    if (theirs.stamp.time > shipment.through || !storage::Validate(theirs).ok()) {
      return absl::InvalidArgumentError("the shipment has a malformed edit");
    }
    RowEdit& edit = edits.emplace_back(theirs);
    edit.stamp = StampOfPeer(theirs.stamp.time, peer);
    for (storage::Put& put : edit.puts) {
      ASSIGN_OR_RETURN(put.family, Counterpart(put.family, shipment, schema));
    }
    for (storage::Tombstone& tombstone : edit.tombstones) {
      ASSIGN_OR_RETURN(tombstone.family, Counterpart(tombstone.family, shipment, schema));
    }
  }
  return edits;
}

// An erasure has the least stamp that covers its cell, so it can cover no other write. It is never shipped: its time is
// one that the peer has received.
Task<absl::StatusOr<std::vector<RowEdit>>> FindErasures(Env& env, const storage::Store& store, client::Peer peer,
                                                        Shipment& shipment) {
  const ByteCount full = ShipmentSize();
  ByteCount size = 0;
  std::vector<RowEdit> erasures;
  const auto compare = [&](const Entry& entry, const Family* family) {
    const storage::Key& key = entry.key;
    const uint64_t had = IsPeers(key.stamp, peer) ? shipment.through : shipment.seen.At(key.row);
    if (key.kind == Kind::kCell && TimeOf(key.stamp, peer) <= had &&
        !std::ranges::binary_search(shipment.cells, Fingerprint(key, *family, peer))) {
      Entry tombstone{.key = key, .oldest = key.timestamp};
      tombstone.key.kind = Kind::kColumnTombstone;
      AddTo(erasures.emplace_back(std::string(key.row), Stamp{key.stamp.time, key.stamp.site + 1}), tombstone);
      size += tombstone.Size();
    }
    return size < full;
  };
  CO_ASSIGN_OR_RETURN(shipment.rows.end, co_await VisitEntries(env, store.snapshot(), shipment.rows, 0, compare));
  co_return erasures;
}

}  // namespace tabletop::replication
