#include "nodes/files/master/balancer.h"

#include <algorithm>
#include <optional>
#include <set>

#include "engine/runtime/seam.h"
#include "nodes/files/master/replication.h"

namespace tabletop::files {
namespace {

struct Move {
  ChunkId chunk;
  Server target;
};

// The margin of a chunk either side keeps a replica from ever moving back.
bool WorthMoving(const Office& office, Address from, Address to, ByteCount bytes) {
  const auto margin = static_cast<double>(std::max(bytes, office.settings.chunk_size));
  return office.fleet.UseOf(from, -margin) > office.fleet.UseOf(to, margin) * (1 + office.settings.balance_tolerance);
}

// The emptiest of `takers` that could stand in for the donor's replica.
std::optional<Server> FindTaker(const Office& office, Address donor, ChunkId chunk, Servers takers) {
  const ChunkRecord* record = office.names.FindChunk(chunk);
  if (record == nullptr || !record->sealed) return std::nullopt;
  std::vector<Server> replicas = ServersWith(office.HoldersOf(chunk), Fitness::kHealthy);
  if (replicas.size() != record->wanted() || !Includes(replicas, donor)) return std::nullopt;
  const Spread spread = office.placement.SpreadOf(replicas);
  Server& moved = *std::ranges::find(replicas, donor, &Server::address);
  for (const Server& taker : takers) {
    if (!WorthMoving(office, donor, taker.address, record->sealed->length)) break;
    if (office.holdings.Find(taker.address, chunk) != nullptr || office.fleet.at(taker.address).IsDiscarding(chunk))
      continue;
    moved = taker;
    if (office.placement.SpreadOf(replicas) == spread) return taker;
  }
  return std::nullopt;
}

// It tries only a few replicas, from `cursor` on, so a round costs the same however many there are.
std::vector<Move> PlanMoves(const Office& office, const Repairer& repairer, ChunkId& cursor) {
  constexpr int kDraws = 32;
  const Fleet& fleet = office.fleet;
  const auto is_steady = [](const Fleet::Member& member) {
    return member.answers() && !member.draining() && !member.starting;
  };
  std::vector<Server> takers =
      fleet.Select([&](const Fleet::Member& member) { return is_steady(member) && member.has_room; });
  if (takers.empty()) return {};
  const auto by_use = [&](const Server& server) { return std::pair(fleet.UseOf(server.address), server.address); };
  const Address emptiest = std::ranges::min(takers, {}, by_use).address;
  std::vector<Server> donors = fleet.Select([&](const Fleet::Member& member) {
    return is_steady(member) && WorthMoving(office, member.server.address, emptiest, 0);
  });
  if (donors.empty()) return {};
  std::ranges::sort(takers, {}, by_use);

  std::vector<Move> moves;
  const size_t most = std::max<int64_t>(1, office.settings.repair_streams / 4);
  for (int draw = 0; draw < kDraws && !donors.empty() && moves.size() < most; ++draw) {
    const Address donor = office.env.random().Pick(donors).address;
    const std::set<ChunkId>& held = office.holdings.On(donor);  // Not empty, or it would be no donor.
    const auto next = held.upper_bound(cursor);
    const ChunkId chunk = cursor = next == held.end() ? *held.begin() : *next;
    if (repairer.HasCase(chunk) || std::ranges::count(moves, chunk, &Move::chunk) > 0) continue;
    const std::optional<Server> taker = FindTaker(office, donor, chunk, takers);
    if (!taker) continue;
    moves.push_back({chunk, *taker});
    std::erase_if(donors, [&](const Server& server) { return server.address == donor; });
    std::erase_if(takers, [&](const Server& server) { return server.address == taker->address; });
  }
  return moves;
}

Task<> MakeMove(Office& office, Move move, bool& any_made) {
  if (!co_await CopyReplica(office, move.chunk, move.target, CopyReason::kBalance, 0)) co_return;
  Probe<"files.replica-rebalanced">(office.env);
  any_made = true;
}

}  // namespace

Task<> Balance(Office& office, const Repairer& repairer) {
  // A round looks at every member, so it need not come more often than they report.
  const auto longest = [&] { return 3 * office.settings.heartbeat + office.fleet.longest_rest() / 2; };
  ChunkId cursor;
  for (Duration pause = longest();;) {
    co_await office.env.Sleep(pause);
    if (!repairer.idle()) {
      pause = std::min(pause + pause / 4, longest());
      continue;
    }
    bool any_made = false;
    Scope moving(office.env);
    for (const Move& move : PlanMoves(office, repairer, cursor)) moving.Spawn(MakeMove(office, move, any_made));
    co_await moving.Join();
    pause = any_made ? office.settings.chunk_timeout : std::min(2 * pause, longest());
  }
}

}  // namespace tabletop::files
