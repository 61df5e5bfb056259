#include "nodes/tablet/commit_log.h"

#include <fmt/core.h>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "engine/storage/log_record.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"

namespace tabletop::tablet {
namespace {

constexpr char kLogRecordFormat = 1;

Task<> CloseSegment(std::unique_ptr<files::Writer> segment) {
  (co_await segment->Close()).IgnoreError();  // One that stays open is sealed by a fence, if it is ever needed.
}

// A record that is cut off at the end was never acknowledged.
Task<absl::Status> ReadSegment(files::Client& files, const std::string& path, ByteCount offset,
                               absl::FunctionRef<void(LogRecord)> visit) {
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> file, co_await files.Open(path));
  if (offset > file->size()) co_return absl::DataLossError(path + " ends before its redo point");
  std::string unparsed;
  while (offset < file->size()) {
    const ByteCount length = std::min<ByteCount>(file->size() - offset, Nudged<"tablet.short-log-read">() ? 700 : kMiB);
    CO_ASSIGN_OR_RETURN(const std::string piece, co_await file->Read(offset, length));
    offset += length;
    unparsed += piece;
    CO_ASSIGN_OR_RETURN(const storage::ParsedRecords parsed, storage::ParseRecords(unparsed));
    for (const std::string_view payload : parsed.payloads) {
      if (!payload.starts_with(kLogRecordFormat)) co_return absl::DataLossError(path + " has an unknown format");
      CO_ASSIGN_OR_RETURN(LogRecord record, Decode<LogRecord>(payload.substr(1)));
      visit(std::move(record));
    }
    unparsed.erase(0, parsed.consumed);
  }
  co_return absl::OkStatus();
}

}  // namespace

CommitLog::CommitLog(Env& env, files::Client& files, const Settings& settings, client::LogId id,
                     std::function<void()> on_roll)
    : env_(env), files_(files), settings_(settings), id_(id), on_roll_(std::move(on_roll)) {
  scope_.Spawn(WriteBatches());
}

Task<> CommitLog::Commit(const LogRecord& record, absl::FunctionRef<void()> apply) {
  payload_.assign(1, kLogRecordFormat);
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
  const Time give_up = env_.Now() + settings_.log_stall_limit;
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
  env_.Emit(client::LogRolled{id_, end_.segment});
  on_roll_();
}

Task<absl::Status> ReadLog(files::Client& files, client::RedoPoint redo, absl::FunctionRef<void(LogRecord)> visit) {
  CO_ASSIGN_OR_RETURN(const auto segments, co_await files.List(client::LogDirectory(redo.log)));
  client::LogPosition& next = redo.position;
  const auto expected = [&] { return client::SegmentName{redo.log, next.segment}.Path(); };
  for (const files::FileInfo& segment : segments) {
    if (segment.path < expected()) continue;
    if (segment.path != expected()) co_return absl::DataLossError(expected() + " is missing");
    CO_RETURN_IF_ERROR(co_await ReadSegment(files, segment.path, next.offset, visit));
    next = {.segment = next.segment + 1};
  }
  co_return next.offset == 0 ? absl::OkStatus() : absl::DataLossError(expected() + " is missing");
}

}  // namespace tabletop::tablet
