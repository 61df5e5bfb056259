#include "nodes/files/master/overseer.h"

#include <numeric>

#include "engine/runtime/seam.h"
#include "nodes/files/client/events.h"

namespace tabletop::files {
namespace {

ChunkserverState StateOf(const Office& office, const Fleet::Member& member) {
  using enum ChunkserverState::Contact;
  const Address address = member.server.address;
  return {.address = address,
          .location = member.server.location,
          .contact = member.answers() ? kAnswers
                     : member.dead    ? kDead
                                      : kSilent,
          .draining = member.draining(),
          .full = member.heard() && !member.has_room,
          .capacity = member.space.capacity,
          .free = member.space.free,
          .stored = office.holdings.BytesOn(address),
          .replicas = office.holdings.On(address).size()};
}

}  // namespace

Task<FleetState> Survey(const Office& office, const Repairer& repairer) {
  constexpr size_t kChunksPerTurn = 1024;
  const Namespace& names = office.names;
  FleetState state{.drains = {names.roster().drains.begin(), names.roster().drains.end()},
                   .files = names.paths().size(),
                   .files_in_trash = names.trash().size(),
                   .chunks = names.chunks().size(),
                   .surveyed = repairer.up_to_date()};

  std::map<Address, uint64_t> to_move;
  const std::map<ChunkId, size_t>& shortages = repairer.shortages();
  for (auto next = shortages.begin(); next != shortages.end();) {
    const auto [chunk, copies] = *next;
    state.chunks_endangered += copies == 1;
    state.chunks_unreadable += copies == 0;
    for (const Holder& holder : office.HoldersOf(chunk)) ++to_move[holder.server.address];
    if (++state.chunks_short % kChunksPerTurn == 0) co_await office.env.Sleep(100us);
    next = shortages.upper_bound(chunk);
  }

  for (const Server& server : office.fleet.Select([](const Fleet::Member&) { return true; })) {
    ChunkserverState& added = state.chunkservers.emplace_back(StateOf(office, office.fleet.at(server.address)));
    if (!added.draining) continue;
    added.to_move = office.fleet.HasReported(server.address) ? to_move[server.address] : state.chunks_short;
  }
  co_return state;
}

absl::StatusOr<FileHealth> Inspect(const Office& office, const std::string& path) {
  ASSIGN_OR_RETURN(const FileRecord* file, office.names.FindFile(path));
  FileHealth health{file->info()};
  for (const ChunkId chunk : file->chunks) {
    const ChunkRecord& record = *office.names.FindChunk(chunk);
    const size_t files = std::reduce(record.claims.begin(), record.claims.end());
    health.chunks.push_back(
        {chunk, !record.sealed, record.sealed.value_or(Contents{}), record.wanted(), files, office.HoldersOf(chunk)});
  }
  return health;
}

Task<absl::StatusOr<Outcome>> CarryOrder(Office& office, OrderDomain order, Amend amend) {
  using enum OrderDomain::Order;
  if (order.order == kForget) {
    const auto in_domain = [&](const Fleet::Member& member) { return order.domain.Contains(member.server.location); };
    const auto answers_there = [&](const Fleet::Member& member) { return in_domain(member) && member.answers(); };
    co_await office.fleet.Refresh(office.fleet.Select(answers_there), office.env.Now(),
                                  office.env.Now() + office.settings.heartbeat);
    amend.answering = !office.fleet.Select(answers_there).empty();
  }
  CO_ASSIGN_OR_RETURN(Outcome outcome, co_await office.commit(std::move(amend)));
  office.AlignFleet();
  if (order.order != kForget) office.env.Emit(DrainOrdered{order.domain, order.order == kDrain});
  co_return outcome;
}

Task<> ExpireChunkservers(Office& office, const Repairer& repairer) {
  const Duration expiry = office.settings.chunkserver_expiry;
  const auto has_expired = [&](const Fleet::Member& member) {
    return member.dead && member.silent_since < office.env.Now() - expiry;
  };
  while (true) {
    co_await office.env.Sleep(std::min<Duration>(expiry / 4, 1h));
    if (!repairer.up_to_date() || !repairer.shortages().empty()) continue;
    for (const Server& server : office.fleet.Select(has_expired)) {
      const auto is_back = [&] {
        const Fleet::Member* member = office.fleet.Find(server.address);
        return member != nullptr && !has_expired(*member);
      };
      // It may return during any commit, and be given chunks at once. Forgetting it would hide their replicas.
      if (is_back()) continue;
      Probe<"files.chunkserver-expired">(office.env);
      (co_await office.commit(ForgetChunkserver{server.address})).IgnoreError();
      if (is_back()) (co_await office.commit(Hello{server.address, server.location})).IgnoreError();
      office.AlignFleet();
    }
  }
}

}  // namespace tabletop::files
