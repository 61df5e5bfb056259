#include "nodes/tablet/commit_log.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "engine/storage/log_record.h"
#include "nodes/client/entry.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"

namespace tabletop::tablet {
namespace {

constexpr char kLogRecordFormat = 1;

Task<> CloseSegment(std::unique_ptr<files::Writer> segment) {
  (co_await segment->Close()).IgnoreError();  // One that stays open is sealed by a fence, if it is ever needed.
}

}  // namespace

CommitLog::CommitLog(Env& env, files::Client& files, const Settings& settings, client::LogId id,
                     std::function<void()> on_roll)
    : env_(env), files_(files), settings_(settings), id_(id), on_roll_(std::move(on_roll)) {
  scope_.Spawn(WriteBatches());
}

absl::Status CommitLog::CheckRoom() const {
  if (waiters_.empty() || !files_.short_of_room()) return absl::OkStatus();
  return absl::ResourceExhaustedError("the disks are full; free some space, or add a machine");
}

Task<> CommitLog::Commit(const LogRecord& record, absl::FunctionRef<void()> apply) {
  payload_.assign(1, kLogRecordFormat);  // As EncodeRecord, but with no allocation for each write.
  EncodeTo(payload_, record);
  storage::AppendRecord(next_batch_, payload_);
  Waiter waiter{{}, apply, {env_, nullptr, kNever}};
  next_waiters_.PushBack(waiter);
  arrived_.NotifyOne();
  co_await waiter.durable;
}

Task<> CommitLog::Drain(Time deadline) {
  while (!waiters_.empty() || !next_waiters_.empty()) {
    if (!co_await written_.Next(deadline)) break;
  }
}

Task<> CommitLog::WriteBatches() {
  for (std::string batch;; batch.clear()) {
    while (next_batch_.empty()) co_await arrived_.Next();
    batch.swap(next_batch_);
    while (!next_waiters_.empty()) waiters_.PushBack(next_waiters_.front());

    co_await WriteDurably(batch);
    end_.offset += batch.size();
    while (!waiters_.empty()) {
      auto& waiter = static_cast<Waiter&>(waiters_.front());
      waiter.Unlink();
      waiter.apply();
      waiter.durable.Wake();
    }
    written_.NotifyAll();

    if (end_.offset >= settings_.log_segment_size) {
      scope_.Spawn(CloseSegment(std::move(segment_)));
      Roll();
    }
  }
}

// A batch that failed may be in the log all the same, so it cannot be refused: it is written again, in a new segment.
Task<> CommitLog::WriteDurably(const std::string& batch) {
  Time give_up = env_.Now() + settings_.log_stall_limit;
  for (Backoff backoff(env_, 1ms, 500ms);; co_await backoff.Pause()) {
    const absl::Status status = co_await Append(batch);
    if (status.ok()) co_return;
    if (segment_ != nullptr || absl::IsAlreadyExists(status)) {
      Probe<"tablet.log-segment-abandoned">(env_);
      Roll();
    } else if (absl::IsPermissionDenied(status)) {
      Probe<"tablet.found-itself-fenced">(env_);
      co_await env_.Exit("its log has been fenced");
    }
    // No other server could write either, nor even claim these tablets, and here they can still be read.
    if (files_.short_of_room()) give_up = env_.Now() + settings_.log_stall_limit;
    if (env_.Now() >= give_up) {
      Probe<"tablet.log-stalled">(env_);
      co_await env_.Exit(fmt::format("its log has stalled: {}", MessageOf(status)));
    }
  }
}

Task<absl::Status> CommitLog::Append(const std::string& batch) {
  if (segment_ == nullptr) {
    CO_ASSIGN_OR_RETURN(segment_, co_await files_.Create(client::SegmentName{id_, end_.segment}.Path(),
                                                         {id_.server.value}, files::Priority::kHigh));
  }
  co_return co_await segment_->Append(batch);
}

void CommitLog::Roll() {
  segment_.reset();
  end_ = {.segment = end_.segment + 1};
  rolled_at_ = env_.Now();
  env_.Emit(client::LogRolled{id_, end_.segment});
  on_roll_();
}

Task<absl::StatusOr<std::vector<files::FileInfo>>> ListSegments(files::Client& files, client::RedoPoint redo) {
  CO_ASSIGN_OR_RETURN(std::vector<files::FileInfo> segments, co_await files.List(client::LogDirectory(redo.log)));
  client::SegmentName next{redo.log, redo.position.segment};
  segments.erase(segments.begin(), std::ranges::lower_bound(segments, next.Path(), {}, &files::FileInfo::path));
  if (segments.empty() && redo.position.offset > 0) co_return absl::DataLossError(next.Path() + " is missing");
  for (const files::FileInfo& segment : segments) {
    if (segment.path != next.Path()) co_return absl::DataLossError(next.Path() + " is missing");
    ++next.segment;
  }
  co_return segments;
}

absl::StatusOr<LogRecord> DecodeLogRecord(std::string_view payload) {
  ASSIGN_OR_RETURN(LogRecord record, client::DecodeRecord<LogRecord>(payload, kLogRecordFormat, "a log record"));
  RETURN_IF_ERROR(storage::Validate(record.edit));
  if (record.arrival) {
    for (const storage::RowEdit& edit : record.arrival->edits) RETURN_IF_ERROR(storage::Validate(edit));
  }
  return record;
}

}  // namespace tabletop::tablet
