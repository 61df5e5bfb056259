#include "faults/triggers.h"

#include <algorithm>
#include <array>

#include "engine/paxos/events.h"
#include "engine/runtime/seam.h"
#include "engine/runtime/setting.h"
#include "nodes/client/admin_events.h"
#include "nodes/client/events.h"
#include "nodes/files/client/events.h"
#include "nodes/lock/client/events.h"

namespace tabletop::faults {
namespace {

constexpr auto kTriggers = std::to_array<Trigger>({
    {kProcessStarted},
    {paxos::ElectionStarted::kName},
    {paxos::LeaderElected::kName},
    {paxos::LeaderSteppedDown::kName},
    {paxos::SlotApplied::kName, true},
    {paxos::SlotAcknowledged::kName, true},
    {paxos::ReplicaRecovered::kName},
    {paxos::IdentityAbandoned::kName},
    {paxos::MembershipChanged::kName},
    {paxos::VoterRetired::kName},
    {lock::LeaseHeld::kName, true},
    {lock::JeopardyBegan::kName},
    {lock::SessionEnded::kName},
    {lock::LockAcquired::kName},
    {lock::LockGranted::kName},
    {lock::LockReleased::kName},
    {lock::LockFreed::kName},
    {files::FileCreated::kName, true},
    {files::FileSealed::kName, true},
    {files::FileRemoved::kName, true},
    {files::FileCopied::kName},
    {files::FileRenamed::kName},
    {files::FileDeleted::kName},
    {files::ReplicasSet::kName},
    {files::LeaseTaken::kName},
    {files::ChunkOpened::kName, true},
    {files::ChunkSealed::kName, true},
    {files::AppendSynced::kName, true},
    {files::RepairStarted::kName},
    {files::ChunkRepaired::kName},
    {files::ReplicaTrimmed::kName},
    {files::ReplicaCorrupt::kName},
    {files::ChunkserverDead::kName},
    {files::DiskAdmitted::kName},
    {client::MasterElected::kName},
    {client::ServerLost::kName},
    {client::FenceStarted::kName},
    {client::LogFenced::kName},
    {client::TabletAssigned::kName},
    {client::MoveStarted::kName, true},
    {client::MergeStarted::kName, true},
    {client::MergePrepared::kName, true},
    {client::TabletsMerged::kName},
    {client::TabletRetired::kName},
    {client::EntryStored::kName, true},
    {client::CreationStarted::kName},
    {client::TableAltered::kName},
    {client::DropStarted::kName},
    {client::SnapshotStarted::kName},
    {client::SnapshotTaken::kName},
    {client::SnapshotDeleteStarted::kName},
    {client::GarbageCollected::kName, true},
    {client::RecoveryStarted::kName},
    {client::SegmentSorted::kName},
    {client::TabletServing::kName},
    {client::TabletStopped::kName},
    {client::FlushStarted::kName, true},
    {client::TabletFlushed::kName, true},
    {client::CompactionStarted::kName, true},
    {client::TabletCompacted::kName, true},
    {client::HorizonAdvanced::kName},
    {client::SplitStarted::kName, true},
    {client::TabletSplit::kName, true},
    {client::LogRolled::kName, true},
});

}  // namespace

std::span<const Trigger> Triggers() { return kTriggers; }

absl::Status CheckTrigger(std::string_view name) {
  const bool probe = name.starts_with(kProbePrefix);
  std::vector<std::string_view> known;
  if (probe) {
    name.remove_prefix(kProbePrefix.size());
    known = DeclaredSites(SiteKind::kProbe);
  } else {
    for (const Trigger& trigger : kTriggers) known.push_back(trigger.name);
  }
  if (std::ranges::count(known, name) > 0) return absl::OkStatus();
  return absl::InvalidArgumentError((probe ? "unknown probe " : "unknown event ") + Quote(name) + Suggest(name, known));
}

}  // namespace tabletop::faults
