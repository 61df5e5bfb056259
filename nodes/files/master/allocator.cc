#include "nodes/files/master/allocator.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

// A new cluster's first chunk waits until chunkservers have stopped joining, or it would land on the first few.
constexpr Duration kGatheringTime = 400ms;
constexpr size_t kChainSample = 64;

bool TakesChunks(const Fleet::Member& member) { return member.answers() && member.usable(); }

}  // namespace

Task<absl::StatusOr<std::vector<Server>>> Allocator::ChooseChain(const Advice& advice, Priority priority,
                                                                 size_t replicas) {
  Fleet& fleet = office_.fleet;
  if (!office_.names.has_had_chunks() && office_.env.Now() < last_enrolment_ + kGatheringTime) {
    co_return absl::ResourceExhaustedError("chunkservers are still joining");
  }
  if (const Fleet::Member* silent = fleet.Find(advice.silent)) co_await CallRoll(silent->server.location.pdu);
  const size_t length = std::max(replicas, kCopies);
  std::vector<Server> chain = advice.avoid.empty() ? ChooseFromSample(length) : std::vector<Server>();
  if (chain.empty()) {
    const std::vector<Server> candidates = WithoutSuspects(Candidates(priority), advice.avoid);
    if (candidates.size() < kCopies) {
      Probe<"files.too-few-chunkservers">(office_.env);
      co_await fleet.RefreshAll(fleet.Lately(), office_.env.Now());  // For the caller's next try.
      co_return TooFew(candidates.size());
    }
    chain = office_.placement.Choose(candidates, length, fleet.PickLighter());
  }
  for (const Server& link : chain) fleet.NoteAllocation(link.address, office_.settings.chunk_size);
  co_return chain;
}

// In a large fleet a few will do, if their chain is on as many PDUs, racks and machines as any could be. Otherwise,
// as always under the rule "two-racks", it gives none.
std::vector<Server> Allocator::ChooseFromSample(size_t length) const {
  const Fleet& fleet = office_.fleet;
  if (fleet.size() <= 2 * kChainSample) return {};
  std::vector<Server> chain =
      office_.placement.Choose(fleet.Sample(kChainSample, TakesChunks), length, fleet.PickLighter());
  if (office_.placement.SpreadOf(chain) != Spread{std::min(length, fleet.pdus()), length, length}) chain.clear();
  return chain;
}

// When one machine falls silent its rack or PDU may have too. Asking them all now spares the writer from finding that
// out one time-out after another.
Task<> Allocator::CallRoll(uint32_t pdu) {
  Fleet& fleet = office_.fleet;
  std::vector<Server> neighbours =
      fleet.Select([&](const Fleet::Member& member) { return member.answers() && member.server.location.pdu == pdu; });
  co_await fleet.Refresh(std::move(neighbours), fleet.Lately(),
                         office_.env.Now() + office_.settings.chunk_timeout * 5 / 4);
}

// A chunkserver that is draining, or has room only at high priority, is better than none.
std::vector<Server> Allocator::Candidates(Priority priority) const {
  std::vector<Server> usable = office_.fleet.Select(TakesChunks);
  if (usable.size() >= kCopies) return usable;
  return office_.fleet.Select([&](const Fleet::Member& member) {
    return member.answers() && member.space.HasRoom(office_.settings.chunk_size, priority);
  });
}

absl::Status Allocator::TooFew(size_t candidates) const {
  const size_t answering = office_.fleet.Select(&Fleet::Member::answers).size();
  if (answering < kCopies) {
    return absl::ResourceExhaustedError(
        fmt::format("only {} chunkservers answer, and a chunk needs {}", answering, kCopies));
  }
  return absl::ResourceExhaustedError(
      fmt::format("{}: {} of {} chunkservers have room, and a chunk needs {}; remove files, purge the "
                  "trash or add chunkservers",
                  kDisksAreFull, candidates, answering, kCopies));
}

}  // namespace tabletop::files
