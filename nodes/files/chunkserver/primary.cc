#include "nodes/files/chunkserver/primary.h"

#include <deque>

#include "engine/runtime/seam.h"
#include "nodes/files/client/chunk_writer.h"
#include "nodes/files/client/events.h"
#include "nodes/files/client/record_frame.h"

namespace tabletop::files {

struct Primary::Lease {
  // A lane's latest record.
  struct Accepted {
    uint64_t number = 0;
    ByteCount end = 0;
  };

  Lease(Env& env, ChunkId id) : chunk(id), wanted(env), progressed(env) {}

  ByteCount acknowledged() const { return writer ? writer->length() : 0; }

  // Gives how much of the chunk must be acknowledged for the record to be; nothing if it must go in the next.
  std::optional<ByteCount> Accept(const AppendRecord& record, ByteCount chunk_size) {
    Accepted& latest = lanes[record.serial.lane];
    if (record.serial.number <= latest.number) return latest.end;
    const ByteCount size = sizeof(RecordFrame) + record.bytes.size();
    closed |= accepted > 0 && accepted + size > chunk_size;
    used = true;
    allowed = std::max(allowed, record.allowed);
    wanted.NotifyAll();
    if (closed) return std::nullopt;

    if (batches.empty() || batches.back().size() + size > kMaxPiece) batches.emplace_back();
    AppendFixed(batches.back(),
                RecordFrame{.size = static_cast<uint32_t>(record.bytes.size()), .serial = record.serial});
    batches.back() += record.bytes;
    accepted += size;
    latest = {record.serial.number, accepted};
    return accepted;
  }

  void End() {
    closed = ended = true;
    progressed.NotifyAll();
  }

  const ChunkId chunk;
  std::optional<ChunkWriter> writer;  // Once it is granted.
  Time renew_at;
  Time expiry;
  std::deque<std::string> batches;  // Of whole records, not yet sent.
  ByteCount accepted = 0;
  Duration allowed{};  // For a batch: the most that any appender has offered to wait.
  std::map<LaneId, Accepted> lanes;
  bool used = false;    // Since it was last renewed.
  bool closed = false;  // To further records.
  bool ended = false;   // Those that are not acknowledged by now never will be.
  AppendResult cause{AppendResult::Verdict::kFenced};
  Signal wanted;
  Signal progressed;
};

Task<absl::StatusOr<AppendResult>> Primary::OnAppend(const AppendRecord& request) {
  if (request.bytes.size() > kMaxRecordSize) co_return absl::InvalidArgumentError("the record is too long");
  const std::shared_ptr<Lease> lease = LeaseOn(request.chunk);
  const std::optional<ByteCount> end = lease->Accept(request, channel_.settings().chunk_size);
  while (!end || lease->acknowledged() < *end) {
    if (lease->ended) co_return lease->cause;
    co_await lease->progressed.Next();
  }
  co_return AppendResult{};
}

Task<absl::StatusOr<ReadTail::Reply>> Primary::OnReadTail(const ReadTail& request) {
  const std::shared_ptr<Lease> lease = LeaseOn(request.chunk);
  while (!lease->writer) {
    if (lease->ended) co_return absl::FailedPreconditionError("this is not that chunk's primary");
    co_await lease->progressed.Next();
  }
  co_return ReadTail::Reply{lease->acknowledged()};
}

std::shared_ptr<Primary::Lease> Primary::LeaseOn(ChunkId chunk) {
  if (const auto found = leases_.find(chunk); found != leases_.end()) return found->second;
  std::shared_ptr<Lease> lease = leases_[chunk] = std::make_shared<Lease>(env_, chunk);
  holding_.Spawn(Hold(lease));
  return lease;
}

Task<> Primary::Hold(std::shared_ptr<Lease> lease) {
  // If there is a replica already, the lease has been and gone.
  if (store_.Find(lease->chunk) == nullptr && (co_await Renew(*lease)).ok()) {
    env_.Emit(LeaseTaken{lease->chunk});
    Scope renewing(env_);
    renewing.Spawn(RenewWhileUsed(*lease));
    co_await WriteBatches(*lease);
    renewing.Cancel();
    co_await HandBack(*lease);
  }
  lease->End();
  leases_.erase(lease->chunk);
}

Task<absl::Status> Primary::Renew(Lease& lease) {
  const Time asked = env_.Now();
  CO_ASSIGN_OR_RETURN(TakeLease::Reply grant,
                      co_await channel_.CallMaster(TakeLease{lease.chunk, self_.run}, channel_.Deadline()));
  // A grant that was slow to come still leaves time for a batch. A fence, and not this clock, ends a lease for sure.
  lease.renew_at = asked + grant.term / 2;
  lease.expiry = std::max(asked + grant.term, env_.Now() + channel_.settings().chunk_timeout);
  if (!lease.writer) lease.writer.emplace(channel_, std::move(grant.chunk));
  lease.progressed.NotifyAll();
  co_return absl::OkStatus();
}

Task<> Primary::RenewWhileUsed(Lease& lease) {
  do {
    co_await env_.SleepUntil(lease.renew_at);
    while (!std::exchange(lease.used, false)) co_await lease.wanted.Next();
  } while (!absl::IsPermissionDenied(co_await Renew(lease)));
  Probe<"files.lease-not-renewed">(env_);
  lease.closed = true;
  lease.wanted.NotifyAll();
}

// Records that come while one batch is on its way make up the next.
Task<> Primary::WriteBatches(Lease& lease) {
  ChunkWriter& writer = *lease.writer;
  while (writer.Room() > 0 && !(lease.closed && lease.batches.empty())) {
    if (env_.Now() >= lease.expiry) co_return Probe<"files.lease-lapsed">(env_);
    if (lease.batches.empty()) {
      co_await lease.wanted.Next(lease.expiry);
      continue;
    }
    const std::string batch = std::move(lease.batches.front());
    lease.batches.pop_front();
    const Duration timeout = std::max(lease.allowed, channel_.track_record().Timeout(batch.size()));
    const AppendResult result = co_await writer.Send(batch, timeout);
    if (result.verdict != AppendResult::Verdict::kSynced) lease.cause = result;
    lease.progressed.NotifyAll();
    if (Nudged<"files.return-lease-early">()) co_return;
  }
  if (writer.silent()) lease.cause = {AppendResult::Verdict::kSilent, writer.silent()};
}

// Clients hear only after the first try, so that they seldom have the master seal the chunk the costly way.
Task<> Primary::HandBack(Lease& lease) {
  lease.closed = true;
  lease.batches.clear();
  const ReturnLease request{{lease.writer->chunk().file, lease.chunk, lease.acknowledged()}};
  while (!(co_await channel_.CallMaster(request, channel_.Deadline())).ok()) {
    lease.End();
    co_await env_.Sleep(channel_.settings().chunk_timeout);
  }
}

}  // namespace tabletop::files
