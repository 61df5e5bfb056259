#include "nodes/tablet/log_sorter.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"

namespace tabletop::tablet {
namespace {

constexpr Duration kKeptUnused = 10s;
// A peer hears this soon that its segment is still being sorted, and so can tell a slow sort from a dead sorter.
constexpr Duration kSliceHold = 200ms;

}  // namespace

LogSorter::LogSorter(rpc::Endpoint& endpoint, files::Client& files, const Settings& settings)
    : env_(endpoint.env()), files_(files), settings_(settings), service_(endpoint) {
  service_.Serve<client::LogSliceRequest>(
      [this](const client::LogSliceRequest& request) { return Slice(request, env_.Now() + kSliceHold); });
}

Task<absl::StatusOr<client::LogSliceRequest::Reply>> LogSorter::Slice(const client::LogSliceRequest& request,
                                                                      Time deadline) {
  const client::SegmentName name{request.from.log, request.from.position.segment};
  const auto [place, fresh] = jobs_.try_emplace(name.Path());
  if (fresh) place->second = std::make_shared<Job>(env_);
  const std::shared_ptr<Job> job = place->second;
  if (fresh) scope_.Spawn(Run(name, job));
  if (!co_await job->done.Raised(deadline)) {
    co_return client::LogSliceRequest::Reply{.resume = request.from.position.offset};
  }

  job->used = env_.Now();
  const ByteCount limit = Nudged<"tablet.short-log-read">() ? 700 : kMiB;
  auto slice = job->sorted.ok() ? job->sorted->Slice(request, limit) : job->sorted.status();
  if (slice.ok()) co_return slice;
  co_return absl::Status(slice.status().code(), fmt::format("reading {}: {}", name.Path(), MessageOf(slice.status())));
}

// A failure is told to those who are waiting, and then forgotten.
Task<> LogSorter::Run(client::SegmentName name, std::shared_ptr<Job> job) {
  job->sorted = co_await ReadAndSort(name);
  job->used = env_.Now();
  job->done.Raise();
  if (!job->sorted.ok()) jobs_.erase(name.Path());
  Evict(*job);
  if (expiring_.running() == 0) expiring_.Spawn(Expire());
}

Task<> LogSorter::Expire() {
  while (!jobs_.empty()) {
    co_await env_.Sleep(kKeptUnused);
    std::erase_if(jobs_, [&](const auto& entry) {
      return entry.second->done.raised() && entry.second->used + kKeptUnused <= env_.Now();
    });
  }
}

Task<absl::StatusOr<SortedSegment>> LogSorter::ReadAndSort(client::SegmentName name) {
  const Semaphore::Permit sorting = co_await sorting_.Acquire();
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> file, co_await files_.Open(name.Path()));
  std::string bytes;
  bytes.reserve(file->size());
  while (bytes.size() < file->size()) {
    CO_ASSIGN_OR_RETURN(const std::string piece,
                        co_await file->Read(bytes.size(), std::min(file->size() - bytes.size(), kMiB)));
    bytes += piece;
  }
  absl::StatusOr<SortedSegment> sorted;
  co_await env_.Offload(file->size(), [&] { sorted = SortedSegment::Sort(std::move(bytes)); });
  if (sorted.ok()) env_.Emit(client::SegmentSorted{name.log, name.segment, file->size()});
  co_return sorted;
}

// Drops the segments that have been unused for longest, until the rest fit.
void LogSorter::Evict(const Job& spared) {
  for (;;) {
    ByteCount memory = 0;
    auto oldest = jobs_.end();
    for (auto place = jobs_.begin(); place != jobs_.end(); ++place) {
      const Job& job = *place->second;
      if (!job.sorted.ok()) continue;
      memory += job.sorted->memory();
      if (&job != &spared && (oldest == jobs_.end() || job.used < oldest->second->used)) oldest = place;
    }
    if (memory <= settings_.sort_memory || oldest == jobs_.end()) return;
    Probe<"tablet.sorted-segment-evicted">(env_);
    jobs_.erase(oldest);
  }
}

}  // namespace tabletop::tablet
