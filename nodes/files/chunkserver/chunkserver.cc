#include "nodes/files/chunkserver/chunkserver.h"

#include <algorithm>
#include <utility>

#include "engine/rpc/service.h"
#include "engine/runtime/seam.h"
#include "nodes/files/chunkserver/copier.h"
#include "nodes/files/chunkserver/identity.h"
#include "nodes/files/chunkserver/primary.h"
#include "nodes/files/chunkserver/scrubber.h"
#include "nodes/files/chunkserver/store.h"
#include "nodes/files/client/channel.h"
#include "nodes/files/client/events.h"

namespace tabletop::files {
namespace {

struct MountedDisk {
  DiskId id;
  std::vector<std::string> names;
  Disk::Space space;
};

Task<absl::StatusOr<MountedDisk>> Mount(Channel& channel) {
  Disk& disk = channel.env().disk();
  const rpc::ClusterId cluster = channel.endpoint().cluster();
  CO_ASSIGN_OR_RETURN(std::vector<std::string> names, co_await disk.List());
  CO_ASSIGN_OR_RETURN(DiskId id, FindIdentity(cluster, names));
  if (!id) {
    // An answer shows that the cluster's id is right, so a misconfigured start cannot claim the disk for another.
    CO_RETURN_IF_ERROR((co_await channel.CallMaster(ReadTick{}, channel.Deadline())).status());
    id = {channel.env().random().Next() | 1};
    channel.env().Emit(DiskAdmitted{id});  // First, since a creation that fails may still have made the file.
    CO_RETURN_IF_ERROR((co_await disk.Create(IdentityName(cluster, id))).status());
  }
  CO_RETURN_IF_ERROR(co_await disk.SyncDirectory());  // After a crash, a name may be in the page cache alone.
  CO_ASSIGN_OR_RETURN(const Disk::Space space, co_await disk.Measure());
  co_return MountedDisk{id, std::move(names), space};
}

class Chunkserver {
 public:
  Chunkserver(Channel& channel, const MountedDisk& disk)
      : channel_(channel),
        env_(channel.env()),
        settings_(channel.settings()),
        self_{env_.address(), channel.location(), disk.id, {env_.random().Next() | 1}},
        store_(env_, settings_, disk.names, disk.space),
        copier_(channel.endpoint(), store_, settings_),
        primary_(channel, self_, store_) {
    service_.Serve(&primary_, &Primary::OnAppend);
    service_.Serve(&primary_, &Primary::OnReadTail);
    service_.Serve(this, &Chunkserver::OnAppend);
    service_.Serve(this, &Chunkserver::OnRead);
    service_.Serve(this, &Chunkserver::OnPoll);
    service_.Serve(this, &Chunkserver::OnFind);
    service_.Serve(this, &Chunkserver::OnFence);
    service_.Serve(this, &Chunkserver::OnCheck);
    service_.Serve(this, &Chunkserver::OnCopy);
    chores_.Spawn(ReadUnknown(env_, store_, settings_));
    chores_.Spawn(Scrub(env_, store_, settings_));
    chores_.Spawn(WatchDisk());
    chores_.Spawn(WatchReplicas());
    chores_.Spawn(StayKnown());
  }

  // Serves on until the master has copied what it needs, or is not there to.
  Task<> Drain() {
    const Time deadline = env_.Now() + settings_.drain_timeout;
    chores_.Spawn(SayHello());
    while (!drained_) {
      if (!co_await polled_.Next(std::min(deadline, env_.Now() + 2 * settings_.heartbeat))) co_return;
    }
    Probe<"files.chunkserver-drained">(env_);
  }

 private:
  Task<AppendResult> OnAppend(AppendToChunk request) {
    using enum AppendResult::Verdict;
    const bool fits = request.offset <= kMaxChunkSize && request.bytes.size() <= kMaxChunkSize - request.offset;
    if (!fits || request.chain.empty()) co_return AppendResult{kFailed, self_.address};
    if (request.chain.front().run != self_.run) {
      Probe<"files.append-to-earlier-run">(env_);
      co_return AppendResult{kFailed, self_.address};
    }
    if (!store_.Claim(request.bytes.size(), request.priority)) co_return AppendResult{kFull, self_.address};
    const std::shared_ptr<Replica> replica = store_.FindOrAddForWriter(request.chunk);
    if (!replica) co_return AppendResult{kFenced, self_.address};

    // Each hop gives up sooner than the one before, so that the blame falls on the right replica.
    const int64_t hops = std::ssize(request.chain);
    request.timeout = request.timeout * (hops - 1) / hops;
    request.chain.erase(request.chain.begin());
    if (request.chain.empty()) {
      co_return AppendResult{co_await replica->Append(request.offset, request.bytes), self_.address};
    }
    const Address next = request.chain.front().address;
    auto passed_on = channel_.endpoint().Call(next, request, request.timeout);
    const AppendResult::Verdict here = co_await replica->Append(request.offset, request.bytes);
    if (here != kSynced) co_return AppendResult{here, self_.address};
    co_return AppendResult::From(co_await passed_on, next);
  }

  Task<absl::StatusOr<ReadChunk::Reply>> OnRead(const ReadChunk& request) {
    const ByteCount limit = request.expected.length;
    if (request.length > kMaxPiece || request.offset > limit || request.length > limit - request.offset) {
      co_return absl::InvalidArgumentError("the read is too long, or passes the end of the chunk");
    }
    const std::shared_ptr<Replica> replica = store_.Find(request.chunk);
    if (!replica) co_return absl::DataLossError("there is no such replica here");
    CO_ASSIGN_OR_RETURN(std::string bytes, co_await replica->Read(request));
    co_return ReadChunk::Reply{std::move(bytes)};
  }

  absl::StatusOr<Poll::Reply> OnPoll(const Poll& poll) {
    const std::pair order(poll.epoch, poll.sequence);
    if (order <= last_poll_) {
      Probe<"files.late-poll-ignored">(env_);
      return absl::FailedPreconditionError("a later poll has been answered");
    }
    last_poll_ = order;
    poll_due_ = PollAwaitedUntil() + std::clamp<Duration>(poll.longest_rest, 0s, 24h);
    polled_.NotifyAll();
    store_.measure_due().Raise();
    RETURN_IF_ERROR(disk_status_);

    const bool afresh = poll.run != self_.run;
    afresh ? store_.ReportAllAgain() : Obey(poll);
    std::vector<ReplicaReport> reports = store_.TakeReports(Nudged<"files.report-short-page">() ? 2 : Poll::kMaxChunks);
    reported_.clear();
    for (const ReplicaReport& report : reports) reported_.push_back(report.chunk);
    return Poll::Reply{self_,
                       env_.stop_requested().raised(),
                       store_.starting(),
                       store_.space(),
                       std::move(reports),
                       afresh,
                       store_.has_reports()};
  }

  void Obey(const Poll& poll) {
    for (const ChunkId chunk : poll.discard) store_.Discard(chunk);
    for (const ChunkId chunk : poll.recheck) store_.ReportAgain(chunk);
    if (poll.missed) {
      for (const ChunkId chunk : reported_) store_.ReportAgain(chunk);
    }
    drained_ = poll.drained;
  }

  absl::StatusOr<ReplicaReport> OnFind(const FindReplica& request) {
    if (const std::shared_ptr<Replica> replica = store_.Find(request.chunk)) return replica->Report();
    return absl::NotFoundError("there is no such replica here");
  }

  // The refusal is durable without a write, because an append must name this run.
  Task<absl::StatusOr<ReplicaReport>> OnFence(const FenceChunk& request) {
    if (request.disk != self_.disk) co_return absl::NotFoundError("that disk is no longer here");
    store_.Fence(request.chunk);
    co_return co_await Examine(request.chunk, true);
  }

  Task<absl::StatusOr<ReplicaReport>> OnCheck(const CheckChunk& request) {
    if (request.run != self_.run) co_return absl::AbortedError("the chunkserver has restarted");
    co_return co_await Examine(request.chunk, false);
  }

  Task<absl::StatusOr<Empty>> OnCopy(CopyChunk order) {
    if (order.run != self_.run || order.epoch < last_poll_.first) {
      Probe<"files.late-copy-refused">(env_);
      co_return absl::AbortedError("the order is for an earlier run, or from an earlier leader");
    }
    CO_RETURN_IF_ERROR(co_await copier_.Copy(std::move(order)));
    co_return Empty{};
  }

  Task<absl::StatusOr<ReplicaReport>> Examine(ChunkId chunk, bool urgent) {
    const std::shared_ptr<Replica> replica = store_.Find(chunk);
    if (!replica) co_return ReplicaReport{chunk, Contents{}};
    CO_RETURN_IF_ERROR(co_await (urgent ? replica->Check() : replica->CheckSlowly(settings_.repair_rate)));
    co_return replica->Report();
  }

  // Polls fail while the disk does, so that the master takes it for dead. They never wait for it.
  Task<> WatchDisk() {
    constexpr int kTries = 6;
    for (bool was_fit = true;;) {
      co_await store_.measure_due().Raised();
      absl::StatusOr<Disk::Space> space = co_await env_.disk().Measure();
      for (int tries = 1; !space.ok() && tries < kTries; ++tries) {
        co_await env_.Sleep(20ms);
        space = co_await env_.disk().Measure();
      }
      disk_status_ = space.status();
      space.ok() ? store_.NoteSpace(*space) : Probe<"files.disk-failed">(env_);
      store_.measure_due().Lower();
      const bool fit = space.ok() && store_.space().HasRoom(settings_.chunk_size);
      if (std::exchange(was_fit, fit) != fit) NoteNews();
    }
  }

  Task<> WatchReplicas() {
    for (;; NoteNews()) co_await store_.doubted().Next();
  }

  // The master must hear of it soon, though it had meant to let this chunkserver rest.
  void NoteNews() {
    if (poll_due_ <= PollAwaitedUntil()) return;
    poll_due_ = PollAwaitedUntil();
    polled_.NotifyAll();
  }

  Time PollAwaitedUntil() const { return env_.Now() + 3 * settings_.heartbeat; }

  Task<> StayKnown() {
    while (true) {
      co_await SayHello();
      poll_due_ = std::max(poll_due_, PollAwaitedUntil());
      while (env_.Now() < poll_due_) co_await polled_.Next(poll_due_);
    }
  }

  Task<> SayHello() {
    while (!(co_await channel_.CallMaster(Hello{self_.address, self_.location}, channel_.Deadline())).ok()) {
      co_await env_.Sleep(settings_.chunk_timeout);
    }
  }

  Channel& channel_;
  Env& env_;
  const Settings& settings_;
  const Server self_;
  Store store_;
  Copier copier_;
  Primary primary_;
  absl::Status disk_status_;
  std::pair<paxos::Ballot, uint64_t> last_poll_;
  Time poll_due_ = Time::min();    // With none by then, it says hello.
  std::vector<ChunkId> reported_;  // In the last reply.
  bool drained_ = false;
  Signal polled_{env_};
  Scope chores_{env_};
  rpc::Service service_{channel_.endpoint()};
};

Task<> MountAndServe(Channel& channel, std::optional<Chunkserver>& server) {
  Env& env = channel.env();
  for (Backoff backoff(env, 20ms, 2s); !server; co_await backoff.Pause()) {
    const absl::StatusOr<MountedDisk> disk = co_await Mount(channel);
    if (absl::IsFailedPrecondition(disk.status())) co_await env.Exit(MessageOf(disk.status()));
    if (disk.ok()) server.emplace(channel, *disk);
  }
}

}  // namespace

Task<> RunChunkserver(rpc::Endpoint& endpoint, std::vector<std::string> masters, Location location, Settings settings) {
  Channel channel(endpoint, masters, location, std::move(settings));
  std::optional<Chunkserver> server;
  Scope starting(endpoint.env());
  starting.Spawn(MountAndServe(channel, server));
  co_await endpoint.env().stop_requested().Raised();
  if (server) co_await server->Drain();
}

}  // namespace tabletop::files
