#include "scenarios/runner/deeds.h"

#include <algorithm>

#include "engine/paxos/events.h"
#include "nodes/client/admin_events.h"
#include "nodes/client/events.h"
#include "nodes/files/client/events.h"
#include "nodes/lock/client/events.h"
#include "nodes/lock/server/server.h"

namespace tabletop::runner {
namespace {

using Deeds = std::vector<Deed>;

Deeds DeedsOfPaxos(const Event& event) {
  if (const auto* elected = event.As<paxos::LeaderElected>()) {
    if (elected->group == lock::kGroupName) {
      return {{"lock_elections", "{} was elected to lead the lock cell", "the lock cell held {} elections"}};
    }
    return {{"file_master_elections", "{} was elected file master", "the file masters held {} elections"}};
  }
  if (const auto* changed = event.As<paxos::MembershipChanged>();
      changed != nullptr && std::ranges::count(changed->members, paxos::MemberId{}) == 0) {
    return {{"voters_replaced", "{} gave a lost vote to a spare or an emptied replica",
             "{} lost votes were given to spares or emptied replicas"}};
  }
  return {};
}

Deeds DeedsOfFiles(const Event& event) {
  if (const auto* repaired = event.As<files::ChunkRepaired>()) {
    if (repaired->reason == files::CopyReason::kBalance) {
      return {{"chunks_rebalanced", "a chunk was moved to the emptier disk of {}",
               "{} chunks were moved to emptier disks", repaired->to}};
    }
    return {{"chunks_repaired", "a chunk was copied to {}", "{} chunks were copied to restore their replicas",
             repaired->to},
            {.counter = "repair_bytes", .amount = repaired->bytes}};
  }
  if (const auto* dead = event.As<files::ChunkserverDead>()) {
    return {{"chunkservers_lost", "the file master gave up on the chunkserver of {}",
             "the file master gave up on {} chunkservers", dead->address}};
  }
  if (event.As<files::ReplicaCorrupt>() != nullptr) {
    return {{"corrupt_replicas", "{} found a corrupt replica", "{} corrupt replicas were found"}};
  }
  return {};
}

Deeds DeedsOfMaster(const Event& event) {
  if (event.As<client::MasterElected>() != nullptr) {
    return {{"master_elections", "{} took over as master", "the master changed {} times"}};
  }
  if (const auto* lost = event.As<client::ServerLost>()) {
    return {{"servers_lost", "the tablet server on {} lost its lock", "{} tablet servers lost their locks",
             lost->server.address}};
  }
  if (event.As<client::LogFenced>() != nullptr) {
    return {{"logs_fenced", "the master fenced a commit log", "the master fenced {} commit logs"}};
  }
  if (event.As<client::MoveStarted>() != nullptr) return {{"moves"}};
  if (event.As<client::TabletsMerged>() != nullptr) return {{"merges"}};
  if (const auto* collected = event.As<client::GarbageCollected>()) {
    return {{.counter = "files_collected", .amount = collected->files}};
  }
  return {};
}

Deeds DeedsOfAdministration(const Event& event) {
  if (const auto* started = event.As<client::CreationStarted>(); started != nullptr && started->restored_from) {
    return {{"restores", "the master began to restore a snapshot", "the master began {} restores"}};
  }
  if (event.As<client::TableCreated>() != nullptr) return {{"tables_created"}};
  if (event.As<client::TableAltered>() != nullptr) return {{"alterations"}};
  if (event.As<client::TableDropped>() != nullptr) {
    return {{"tables_dropped", "the master dropped a table", "the master dropped {} tables"}};
  }
  if (event.As<client::SnapshotTaken>() != nullptr) {
    return {{"snapshots", "the master took a snapshot", "the master took {} snapshots"}};
  }
  return {};
}

Deeds DeedsOfTablets(const Event& event) {
  if (const auto* serving = event.As<client::TabletServing>(); serving != nullptr && serving->recovered) {
    return {{"tablet_recoveries", "{} recovered a tablet from its log", "{} tablets were recovered from their logs"},
            {.counter = "records_replayed", .amount = serving->replayed}};
  }
  if (event.As<client::LoadFailed>() != nullptr) {
    return {{"failed_loads", "{} failed to load a tablet", "{} tries to load a tablet failed"}};
  }
  if (event.As<client::TabletFlushed>() != nullptr) return {{"flushes"}};
  if (const auto* sorted = event.As<client::SegmentSorted>()) {
    return {{.counter = "log_bytes_sorted", .amount = sorted->bytes}};
  }
  if (const auto* compacted = event.As<client::TabletCompacted>()) {
    return {{"compactions"}, {.counter = "major_compactions", .amount = compacted->major ? 1U : 0U}};
  }
  if (event.As<client::TabletSplit>() != nullptr) return {{"splits"}};
  return {};
}

}  // namespace

std::vector<Deed> DeedFinder::Find(const Event& event) {
  if (const auto* ended = session_ends_.Observe(event); ended != nullptr && ended->expired) {
    return {{"sessions_expired", "a session of the lock cell expired", "{} sessions of the lock cell expired"}};
  }
  for (const auto find : {DeedsOfPaxos, DeedsOfFiles, DeedsOfMaster, DeedsOfAdministration, DeedsOfTablets}) {
    if (Deeds deeds = find(event); !deeds.empty()) return deeds;
  }
  return {};
}

}  // namespace tabletop::runner
