#include "nodes/files/master/office.h"

#include "nodes/files/client/events.h"

namespace tabletop::files {
namespace {

Fitness FitnessOfSealed(const Fleet::Member& member, const Holdings::Holding& holding, const Contents& sealed) {
  if (member.dead) return Fitness::kAway;
  if (holding.IsCurrent(sealed)) return member.draining() ? Fitness::kLeaving : Fitness::kHealthy;
  return holding.report.contents ? Fitness::kStale : Fitness::kUnknown;
}

Fitness FitnessOfOpen(const Fleet::Member* member, const Server& link, const ReplicaReport* report) {
  if (member == nullptr || member->dead || member->server.disk != link.disk) return Fitness::kAway;
  if (report != nullptr && report->corrupt()) return Fitness::kStale;
  if (member->server.run != link.run || (report != nullptr && !report->contents)) return Fitness::kUnknown;
  return member->draining() ? Fitness::kLeaving : Fitness::kHealthy;
}

}  // namespace

Office::Office(rpc::Endpoint& own_endpoint, const Settings& own_settings, const Namespace& own_names,
               paxos::Ballot epoch, Commit commit_command)
    : endpoint(own_endpoint),
      env(endpoint.env()),
      settings(own_settings),
      names(own_names),
      commit(std::move(commit_command)),
      placement(settings.placement),
      agenda(env),
      holdings(agenda),
      fleet(endpoint, epoch, settings, holdings, agenda) {}

std::vector<Holder> Office::HoldersOf(ChunkId chunk) const {
  std::vector<Holder> holders;
  const ChunkRecord* record = names.FindChunk(chunk);
  if (record == nullptr) return holders;
  if (record->sealed) {
    for (const Holdings::Holding& holding : holdings.Of(chunk)) {
      const Fleet::Member& member = fleet.at(holding.address);
      holders.push_back({member.server, FitnessOfSealed(member, holding, *record->sealed)});
    }
  }
  for (const Server& link : record->chain) {
    holders.push_back({link, FitnessOfOpen(fleet.Find(link.address), link, holdings.Find(link.address, chunk))});
  }
  return holders;
}

std::vector<Address> Office::Readable(Holders holders) const {
  std::vector<Address> sources;
  for (const auto& [server, fitness] : holders) {
    const bool current = fitness == Fitness::kHealthy || fitness == Fitness::kLeaving;
    if (current && fleet.at(server.address).answers()) sources.push_back(server.address);
  }
  return sources;
}

void Office::AlignFleet() {
  const Roster& roster = names.roster();
  for (const Server& server : fleet.Select([](const Fleet::Member&) { return true; })) {
    if (roster.chunkservers.contains(server.address)) {
      fleet.OrderDrain(server.address, roster.Drains(server.location));
    } else {
      fleet.Forget(server.address);
      env.Emit(ChunkserverForgotten{server.address});
    }
  }
}

}  // namespace tabletop::files
