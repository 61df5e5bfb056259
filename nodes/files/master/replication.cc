#include "nodes/files/master/replication.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

Contents SealedAs(const Office& office, ChunkId chunk) {
  return office.names.FindChunk(chunk)->sealed.value_or(Contents{});
}

// For work on `bytes` that shares the repair rate with that of up to `streams` - 1 others.
Duration RepairTimeout(const Settings& settings, ByteCount bytes, int64_t streams, int failures) {
  return (4 + 4 * failures) * TimeAllowed(settings, bytes) + streams * TimeAtRate(bytes, settings.repair_rate);
}

}  // namespace

std::vector<Server> PossibleTargets(const Office& office, ChunkId chunk) {
  const ByteCount length = SealedAs(office, chunk).length;
  return office.fleet.Select([&](const Fleet::Member& member) {
    return member.usable() && member.answers() && member.space.HasRoom(length) && !member.IsDiscarding(chunk);
  });
}

Task<bool> CopyReplica(Office& office, ChunkId chunk, Server target, CopyReason reason, int failures) {
  const Contents contents = SealedAs(office, chunk);
  const size_t wanted = office.names.FindChunk(chunk)->wanted();
  CopyChunk order{chunk, contents, contents.version, office.Readable(office.HoldersOf(chunk)), true};
  const size_t copies = order.sources.size();
  if (copies == 0) co_return false;
  office.env.random().Shuffle(order.sources);

  office.env.Emit(RepairStarted{chunk, target.address, copies, wanted, reason});
  office.fleet.NoteAllocation(target.address, contents.length);
  const Duration timeout = RepairTimeout(office.settings, contents.length, office.settings.repair_streams, failures);
  if (!(co_await office.fleet.Copy(target, std::move(order), timeout)).ok()) {
    Probe<"files.repair-target-failed">(office.env);
    co_return false;
  }
  office.env.Emit(ChunkRepaired{chunk, target.address, contents.length, copies, wanted, reason});
  co_return true;
}

// The replicas that stay are read first: one that has rotted unseen must not cost a good one its place.
Task<bool> TrimReplicas(Office& office, ChunkId chunk, int failures) {
  const Contents sealed = SealedAs(office, chunk);
  const size_t wanted = office.names.FindChunk(chunk)->wanted();
  std::vector<Server> emptiest_first = ServersWith(office.HoldersOf(chunk), Fitness::kHealthy);
  std::ranges::sort(emptiest_first, {}, [&](const Server& server) {
    return std::tuple(!office.fleet.at(server.address).answers(), office.fleet.UseOf(server.address), server.address);
  });
  const std::vector<Server> kept = office.placement.Choose(emptiest_first, wanted);
  for (const Server& server : kept) {
    const auto report = co_await office.endpoint.Call(server.address, CheckChunk{server.run, chunk},
                                                      RepairTimeout(office.settings, sealed.length, 1, failures));
    if (!report.ok() || !Holdings::Holding{server.address, *report}.IsCurrent(sealed)) {
      Probe<"files.trim-called-off">(office.env);
      co_return false;
    }
  }

  const std::vector<Holder> holders = office.HoldersOf(chunk);
  const std::vector<Server> healthy = ServersWith(holders, Fitness::kHealthy);
  if (!std::ranges::all_of(kept, [&](const Server& server) { return Includes(healthy, server.address); }) ||
      office.names.FindChunk(chunk)->wanted() != wanted) {
    co_return false;
  }
  for (const auto& [server, fitness] : holders) {
    if (fitness == Fitness::kAway || fitness == Fitness::kLeaving || Includes(kept, server.address)) continue;
    office.env.Emit(ReplicaTrimmed{chunk, server.address});
    office.fleet.Discard(server.address, chunk);
  }
  co_return true;
}

}  // namespace tabletop::files
