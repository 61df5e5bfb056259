#include "nodes/tablet/tablet.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "engine/storage/resolve.h"

namespace tabletop::tablet {
namespace {

constexpr ByteCount kScanBatchSize = kMiB;
constexpr int kMemtablesBeforeBackPressure = 4;

// Whatever kept the data from being read (even a file that a compaction has just retired), the request was sound.
absl::Status Unreadable(std::string_view row, const absl::Status& cause) {
  return {absl::IsDataLoss(cause) ? cause.code() : absl::StatusCode::kUnavailable,
          fmt::format("row {} cannot be read: {}", Quote(row), MessageOf(cause))};
}

}  // namespace

Tablet::Tablet(const Context& context, TableId table, storage::Store store, Completions completions, Stamp applied)
    : context_(context),
      table_(table),
      store_(std::move(store)),
      completions_(std::move(completions)),
      applied_(applied) {}

absl::Status Tablet::CheckServing(std::string_view row) const {
  if (state_ == State::kClosed || !range().Contains(row)) return absl::UnavailableError("the row has just moved");
  if (context_.session.leased()) return absl::OkStatus();
  Probe<"tablet.refused-in-jeopardy">(context_.env);
  return absl::UnavailableError("its server's lease has run out");
}

// The lease is checked after the read: if it holds now, nobody else had the row when the snapshot was taken.
Task<absl::StatusOr<Row>> Tablet::Read(const client::ReadRowRequest& request) {
  CO_RETURN_IF_ERROR(Validate(request.options, store_.schema()));
  load_.Count(request.row);
  absl::StatusOr<Row> row = co_await store_.ReadRow(request.row, request.options);
  CO_RETURN_IF_ERROR(CheckServing(request.row));
  if (!row.ok()) co_return Unreadable(request.row, row.status());
  co_return row;
}

Task<absl::StatusOr<client::ScanRequest::Reply>> Tablet::Scan(const client::ScanRequest& request) {
  CO_RETURN_IF_ERROR(Validate(request.options, store_.schema()));
  load_.Count(request.range.start);
  const ByteCount byte_limit = Nudged<"tablet.short-scan">() ? 1 : kScanBatchSize;
  auto found = co_await store_.Scan(request.range, request.options, request.row_limit, byte_limit);
  CO_RETURN_IF_ERROR(CheckServing(request.range.start));
  if (!found.ok()) co_return Unreadable(request.range.start, found.status());
  if (!found->resume && !range().end.empty() && request.range.Contains(range().end)) found->resume = range().end;
  co_return client::ScanRequest::Reply{std::move(found->rows), std::move(found->resume)};
}

// The answer needs no lease: a record that the log has taken was taken before any fence, so every later owner has it.
Task<absl::StatusOr<client::MutateRequest::Reply>> Tablet::Mutate(const client::MutateRequest& request) {
  const RowChange& change = request.change;
  load_.Count(change.row);
  while (state_ == State::kQuiescing || locked_rows_.contains(change.row)) co_await unlocked_.Next();
  CO_RETURN_IF_ERROR(CheckServing(change.row));
  if (auto answer = completions_.Recall(request.id)) {
    Probe<"tablet.mutation-repeated">(context_.env);
    co_return *std::move(answer);
  }
  CO_RETURN_IF_ERROR(Admit(change));

  locked_rows_.insert(change.row);
  const absl::Cleanup unlock = [&] {
    locked_rows_.erase(change.row);
    unlocked_.NotifyAll();
  };
  absl::StatusOr<Row> current = Row{};
  if (storage::NeedsRead(change, store_.schema())) {
    current = co_await store_.ReadRow(change.row, storage::ReadNeeded(change));
    if (!current.ok()) co_return Unreadable(change.row, current.status());
  }

  // Nothing waits between here and Commit, so stamps rise along the log.
  const Stamp stamp = NextStamp();
  LogRecord record{.table = table_, .id = request.id, .completion = {request.id.sequence}};
  if (auto resolved = storage::Resolve(change, store_.schema(), *current, stamp, static_cast<Timestamp>(stamp.time));
      resolved.ok()) {
    record.edit = std::move(resolved->edit);
    record.completion.result = std::move(resolved->result);
  } else {
    record.edit = {change.row, stamp};
    record.completion.code = resolved.status().code();
    record.completion.error = MessageOf(resolved.status());
  }
  co_await context_.LogOf(table_).Commit(record, [&] { Apply(record); });
  co_return ReplyFor(std::move(record.completion));
}

absl::Status Tablet::Admit(const RowChange& change) const {
  if (client::LevelOf(table_) != client::Level::kUser) return Validate(change, store_.schema(), kMaxRowKeySize + kKiB);
  RETURN_IF_ERROR(Validate(change, store_.schema()));
  if (unflushed_bytes() < kMemtablesBeforeBackPressure * context_.settings.memtable_size) return absl::OkStatus();
  Probe<"tablet.back-pressure">(context_.env);
  return absl::ResourceExhaustedError("its tablet is taking writes faster than it can flush them");
}

// A hybrid logical clock: it follows the wall clock, but never runs backwards, even from one owner to the next.
Stamp Tablet::NextStamp() {
  const int64_t micros = std::max<int64_t>(0, context_.env.WallNow().time_since_epoch() / 1us);
  issued_.time = std::max<uint64_t>(micros, std::max(issued_, applied_).time + 1);
  return issued_;
}

bool Tablet::Replay(const LogRecord& record) {
  if (record.table != table_ || record.edit.stamp <= applied_ || !range().Contains(record.edit.row)) return false;
  Apply(record);
  return true;
}

void Tablet::Apply(const LogRecord& record) {
  store_.Apply(record.edit);
  completions_.Record(record.id, record.completion, context_.settings.remembered_clients);
  applied_ = record.edit.stamp;
  if (unflushed_bytes() >= context_.settings.memtable_size) flush_wanted_.Raise();
}

Task<> Tablet::Quiesce() {
  state_ = State::kQuiescing;
  while (!locked_rows_.empty()) co_await unlocked_.Next();
}

std::shared_ptr<Tablet> Tablet::Split(std::string_view key) {
  state_ = State::kServing;
  unlocked_.NotifyAll();
  auto left = std::make_shared<Tablet>(context_, table_, store_.Split(key), completions_, applied_);
  load_.GiveAway(key, left->load_);
  return left;
}

void Tablet::Close() {
  state_ = State::kClosed;
  unlocked_.NotifyAll();
}

}  // namespace tabletop::tablet
