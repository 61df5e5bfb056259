#include "nodes/files/master/sealer.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

// An acknowledged byte was synced on the whole chain, and at most one replica may have lost it without knowing.
constexpr size_t kWitnesses = 2;
// Only a synced copy has this version. A replica that the writer filled may end in bytes that never reached its disk.
constexpr Version kMasterSealedVersion{2};

Task<> IdleUntil(Env& env, Time deadline) { co_await env.SleepUntil(deadline); }

absl::Status NotSealedYet(ChunkId chunk) {
  return absl::AbortedError(fmt::format("too few chunkservers answer to seal chunk {}", chunk.value));
}

}  // namespace

Task<absl::Status> Sealer::Seal(ChunkId chunk) {
  absl::Status outcome = NotSealedYet(chunk);
  if (office_.names.IsOpen(chunk) && under_way_.insert(chunk).second) {
    outcome = co_await Try(chunk);
    under_way_.erase(chunk);
    try_ended_.NotifyAll();
  } else if (under_way_.contains(chunk)) {
    Probe<"files.seal-shared">(env_);
    while (under_way_.contains(chunk)) co_await try_ended_.Next();
  }
  co_return office_.names.IsOpen(chunk) ? outcome : absl::OkStatus();
}

Task<absl::Status> Sealer::Try(ChunkId chunk) {
  CO_ASSIGN_OR_RETURN(const std::vector<Witness> witnesses, co_await HearFromTwo(chunk));
  const auto [shortest, longest] = std::ranges::minmax(witnesses, {}, &Witness::length);
  if (shortest.length != longest.length) Probe<"files.sealed-replicas-differed">(env_);
  const Contents contents{kMasterSealedVersion, longest.length};
  if (contents.length > 0) CO_RETURN_IF_ERROR(co_await MakeDurableOnTwo(chunk, contents, witnesses));
  co_return (co_await office_.commit(EndChunk{chunk, contents})).status();
}

Task<absl::StatusOr<std::vector<Sealer::Witness>>> Sealer::HearFromTwo(ChunkId chunk) {
  const ChunkRecord record = *office_.names.FindChunk(chunk);
  const std::string path = office_.names.FindFile(record.file)->path;
  std::vector<Witness> witnesses;
  Scope asking(env_);
  for (const Server& replica : record.chain) {
    asking.Spawn(Fence(replica, chunk, witnesses));
    office_.fleet.ExpectNews(replica.address);
  }
  const Time deadline = env_.Now() + std::max(office_.settings.patience / 2,
                                              2 * TimeAllowed(office_.settings, office_.settings.chunk_size));
  while (witnesses.size() < kWitnesses && asking.running() > 0) {
    if (env_.Now() >= deadline) {
      Probe<"files.seal-lacked-witness">(env_);
      co_return NotSealedYet(chunk);
    }
    co_await Race(env_, asking.Join(asking.running() - 1), IdleUntil(env_, deadline));
  }
  // A longer chain is promised to survive more losses, and replicas that have lost everything answer first.
  if (record.chain.size() > kCopies) co_await Race(env_, asking.Join(), IdleUntil(env_, deadline));
  if (witnesses.size() >= kWitnesses) co_return witnesses;
  co_return absl::DataLossError(fmt::format(
      "the end of {} is unknown: too many replicas of its chunk {} are lost or damaged", Quote(path), chunk.value));
}

// Asks until there is an answer. A replica that is known to have lost bytes is no witness.
Task<> Sealer::Fence(Server replica, ChunkId chunk, std::vector<Witness>& witnesses) {
  for (Duration timeout = office_.settings.chunk_timeout;;) {
    const auto report = co_await office_.endpoint.Call(replica.address, FenceChunk{replica.disk, chunk}, timeout);
    if (absl::IsNotFound(report.status()) || (report.ok() && report->corrupt())) {
      co_return Probe<"files.seal-without-lost-replica">(env_);
    }
    if (report.ok()) co_return witnesses.push_back({replica, report->length()});
    if (absl::IsDeadlineExceeded(report.status())) {
      timeout *= 2;
    } else {
      co_await env_.Sleep(office_.settings.chunk_timeout / 2);
    }
  }
}

// The witnesses are asked first, for they have the bytes at hand. Any other chunkserver will do if their disks fail.
Task<absl::Status> Sealer::MakeDurableOnTwo(ChunkId chunk, Contents contents, const std::vector<Witness>& witnesses) {
  CopyChunk order{.chunk = chunk, .contents = contents, .source_version = kFirstVersion};
  std::vector<Server> untried = office_.fleet.Select([&](const Fleet::Member& member) {
    return member.answers() && !member.draining() && member.space.free > contents.length && !member.IsDiscarding(chunk);
  });
  env_.random().Shuffle(untried);
  for (const Witness& witness : witnesses) {
    if (witness.length == contents.length) order.sources.push_back(witness.server.address);
    std::erase_if(untried, [&](const Server& server) { return server.address == witness.server.address; });
    untried.push_back(witness.server);
  }

  size_t copies = 0;
  Scope copying(env_);
  for (size_t started = 0; started < kWitnesses; ++started) copying.Spawn(CopyToOne(order, untried, copies));
  co_await copying.Join();
  co_return copies == kWitnesses ? absl::OkStatus() : NotSealedYet(chunk);
}

Task<> Sealer::CopyToOne(const CopyChunk& order, std::vector<Server>& untried, size_t& copies) {
  constexpr int kTries = 3;
  Duration timeout = 3 * TimeAllowed(office_.settings, order.contents.length);
  for (int tries = 0; tries < kTries && !untried.empty(); ++tries, timeout *= 2) {
    const Server target = untried.back();
    untried.pop_back();
    if ((co_await office_.fleet.Copy(target, order, timeout)).ok()) {
      ++copies;
      co_return;
    }
    Probe<"files.seal-copied-elsewhere">(env_);
  }
}

}  // namespace tabletop::files
