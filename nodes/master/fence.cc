#include "nodes/master/fence.h"

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"

namespace tabletop::master {

Task<absl::Status> Fencer::ConfirmDead(client::ServerId server) {
  const absl::Status lock = (co_await cell_.Read(client::ServerLock(server))).status();
  if (absl::IsNotFound(lock)) co_return absl::OkStatus();
  co_return lock.ok() ? absl::AbortedError("the server still holds its lock") : lock;
}

Task<absl::Status> Fencer::Fence(client::LogId log) {
  if (recent_.size() >= kRemembered) recent_.erase(recent_.begin());
  const auto progress = recent_.try_emplace(log, std::make_shared<Progress>(cell_.env())).first->second;
  const Semaphore::Permit turn = co_await progress->turn.Acquire();
  if (!progress->fenced) CO_RETURN_IF_ERROR(co_await BarAndSeal(log));
  progress->fenced = true;
  co_return absl::OkStatus();
}

// Barring comes first: without it the list of segments could still grow.
Task<absl::Status> Fencer::BarAndSeal(client::LogId log) {
  cell_.env().Emit(client::FenceStarted{log});
  if (!Planted<"zombie-rolls-new-log">()) CO_RETURN_IF_ERROR(co_await files_.Bar({log.server.value}));
  CO_ASSIGN_OR_RETURN(const auto segments, co_await files_.List(client::LogDirectory(log)));
  for (const files::FileInfo& segment : segments) {
    if (segment.sealed) continue;
    const absl::Status sealed = (co_await files_.Seal(segment.path)).status();
    if (!absl::IsNotFound(sealed)) CO_RETURN_IF_ERROR(sealed);  // The collector may have got there first.
  }
  cell_.env().Emit(client::LogFenced{log, segments.size()});
  co_return absl::OkStatus();
}

}  // namespace tabletop::master
