#include "nodes/tablet/tablet.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "engine/storage/resolve.h"
#include "nodes/tablet/access.h"

namespace tabletop::tablet {
namespace {

constexpr ByteCount kLeastSampleSpacing = kKiB;
constexpr ByteCount kMostSamples = 1000;  // Of one tablet.
constexpr int kMemtablesBeforeBackPressure = 4;

// Names the row in an error that came from a file. Any other is the request's own fault, and says all that it should.
absl::Status Unreadable(std::string_view row, const absl::Status& cause) {
  if (!absl::IsDataLoss(cause) && !absl::IsUnavailable(cause)) return cause;
  return {cause.code(), fmt::format("row {} cannot be read: {}", Quote(row), MessageOf(cause))};
}

absl::StatusOr<client::MutateRequest::Reply> Fit(absl::StatusOr<client::MutateRequest::Reply> reply, ByteCount room) {
  if (!reply.ok()) return reply;
  ByteCount size = 0;
  for (const Cell& cell : reply->result.cells) size += cell.Size();
  if (size > room) {
    reply->result.cells.clear();
    reply->withheld = size;
  }
  return reply;
}

}  // namespace

Tablet::Tablet(const Context& context, TableId table, storage::Store store, Completions completions, Stamp applied)
    : context_(context),
      table_(table),
      info_(context.tables.Cached(table)),
      store_(std::move(store)),
      completions_(std::move(completions)),
      applied_(applied) {
  TT_CHECK(info_ != nullptr);
  scope_.Spawn(FollowTable());
}

// It wakes in the turn in which the cache learns of a change, and so before the master has heard that it has.
Task<> Tablet::FollowTable() {
  while (info_->state != client::TableState::kDropped) {
    if (store_.schema() != info_->schema) store_.SetSchema(info_->schema);
    info_ = co_await context_.tables.Changed(info_);
  }
}

absl::Status Tablet::CheckServing(client::Spot spot) const {
  if (state_ == State::kClosed || !spot.In(range())) return absl::UnavailableError("the row has just moved");
  if (context_.session.leased()) return absl::OkStatus();
  Probe<"tablet.refused-in-jeopardy">(context_.env);
  return absl::UnavailableError("its server's lease has run out");
}

absl::Status Tablet::CheckNotDropped() const {
  if (info_->state != client::TableState::kDropped) return absl::OkStatus();
  return absl::AbortedError("its table has been dropped");
}

// A refusal needs the lease too: without it, the schema and the access lists here may be out of date.
absl::Status Tablet::AdmitRead(std::string_view principal, const ReadOptions& options) const {
  RETURN_IF_ERROR(CheckNotDropped());
  absl::Status verdict = Authorize(*info_, principal, options);
  if (verdict.ok()) verdict = Validate(options, store_.schema());
  if (!verdict.ok()) RETURN_IF_ERROR(CheckServing({range().start}));
  return verdict;
}

// The lease is checked after the read: if it holds now, nobody else had the row when the snapshot was taken.
Task<absl::StatusOr<Row>> Tablet::Read(const client::ReadRowRequest& request) {
  CO_RETURN_IF_ERROR(AdmitRead(request.principal, request.options));
  load_.Count(request.row);
  absl::StatusOr<Row> row = co_await store_.ReadRow(request.row, request.options);
  CO_RETURN_IF_ERROR(CheckServing({request.row}));
  if (!row.ok()) co_return Unreadable(request.row, row.status());
  co_return row;
}

Task<absl::StatusOr<Reading::Reply>> Tablet::Scan(const client::ScanRequest& request, ByteCount size,
                                                  std::optional<Reading>& reading) {
  CO_RETURN_IF_ERROR(AdmitRead(request.principal, request.options));
  const std::string first =
      std::max(range().start, request.ranges[request.reversed ? request.ranges.size() - 1 : 0].start);
  load_.Count(first);
  const storage::Order order = request.reversed ? storage::Order::kDescending : storage::Order::kAscending;
  CO_ASSIGN_OR_RETURN(storage::RowStream stream,
                      store_.Read({.ranges = request.ranges}, request.options, order, request.row_limit));
  reading.emplace(std::move(stream), request, range());
  absl::StatusOr<Reading::Reply> reply = co_await (request.scan ? reading->First(size) : reading->Whole());
  CO_RETURN_IF_ERROR(CheckServing(request.Entrance()));
  if (!reply.ok()) co_return Unreadable(first, reply.status());
  co_return reply;
}

absl::StatusOr<client::SampleKeysRequest::Reply> Tablet::SampleKeys(const client::SampleKeysRequest& request) const {
  RETURN_IF_ERROR(CheckServing({request.row}));
  RETURN_IF_ERROR(AdmitRead(request.principal, {}));
  const ByteCount spacing = std::max({request.spacing, kLeastSampleSpacing, store_.total_bytes() / kMostSamples});
  return client::SampleKeysRequest::Reply{store_.SampleKeys(spacing)};
}

// The answer needs no lease: a record that the log has taken was taken before any fence, so every later owner has it.
Task<absl::StatusOr<client::MutateRequest::Reply>> Tablet::Mutate(const client::MutateRequest& request) {
  const RowChange& change = request.change;
  CO_RETURN_IF_ERROR(ValidateRowKey(change.row, max_key_size()));
  load_.Count(change.row);
  // Before the row's lock, which an earlier copy of this request may hold until there is room.
  CO_RETURN_IF_ERROR(context_.LogOf(table_).CheckRoom());
  while (state_ == State::kQuiescing || locked_rows_.contains(change.row) || blind_writes_.HasCopyOf(request)) {
    co_await unlocked_.Next();
  }
  CO_RETURN_IF_ERROR(CheckServing({change.row}));
  if (auto answer = completions_.Recall(request.id)) {
    Probe<"tablet.mutation-repeated">(context_.env);
    co_return Fit(*std::move(answer), request.room);
  }
  CO_RETURN_IF_ERROR(AdmitWrite());

  // A change that depends on those before it keeps later ones out of its row, and waits for the earlier ones to land.
  const bool blind = change.token.empty() && !storage::NeedsRead(change);
  if (blind) {
    blind_writes_.Add(request);
  } else {
    locked_rows_.insert(change.row);
  }
  const absl::Cleanup unlock = [&] {
    if (blind) {
      blind_writes_.Remove(request);
    } else {
      locked_rows_.erase(change.row);
    }
    unlocked_.NotifyAll();
  };
  while (!blind && blind_writes_.Touch(change.row)) {
    co_await unlocked_.Next();
    CO_RETURN_IF_ERROR(CheckServing({change.row}));
    CO_RETURN_IF_ERROR(CheckNotDropped());
  }

  absl::Status verdict = Judge(request);
  const uint64_t token = Tokens::KeyOf(change);
  const bool repeated = token != 0 && completions_.tokens().Remembers(token, WallMicros());
  if (!completions_.tokens().MakeRoom(WallMicros()) && token != 0 && !repeated) {
    co_return absl::ResourceExhaustedError("its tablet remembers as many tokens as it can");
  }
  absl::StatusOr<storage::Basis> basis = storage::Basis{};
  if (verdict.ok() && !repeated && storage::NeedsRead(change)) {
    const uint64_t version = info_->version;
    basis = co_await store_.ReadBasis(change);
    if (info_->version != version) co_return absl::ResourceExhaustedError("its table was altered during the change");
    verdict = Unreadable(change.row, basis.status());
    if (!verdict.ok() && !client::IsPermanent(verdict)) co_return verdict;
  }

  // Nothing waits between here and Commit, so stamps rise along the log. A refusal is logged too, or a late copy of the
  // request might be let through by a later schema or access list.
  const Stamp stamp = NextStamp();
  LogRecord record{.table = table_, .id = request.id, .completion = {request.id.sequence}};
  record.edit = {change.row, stamp};
  if (verdict.ok() && !repeated) {
    auto resolved = storage::Resolve(change, store_.schema(), *basis, stamp, static_cast<Timestamp>(stamp.time));
    verdict = resolved.status();
    if (resolved.ok()) {
      record.edit = std::move(resolved->edit);
      record.completion.result = std::move(resolved->result);
      record.token = token;
    }
  }
  record.completion.code = verdict.code();
  record.completion.error = MessageOf(verdict);
  co_await context_.LogOf(table_).Commit(record, [&] { Apply(record); });
  co_return Fit(ReplyFor(std::move(record.completion)), request.room);
}

absl::Status Tablet::AdmitWrite() const {
  RETURN_IF_ERROR(CheckNotDropped());
  if (client::LevelOf(table_) != client::Level::kUser) return absl::OkStatus();
  if (unflushed_bytes() < kMemtablesBeforeBackPressure * context_.settings.memtable_size) return absl::OkStatus();
  Probe<"tablet.back-pressure">(context_.env);
  return absl::ResourceExhaustedError("its tablet is taking writes faster than it can flush them");
}

absl::Status Tablet::Judge(const client::MutateRequest& request) const {
  RETURN_IF_ERROR(Authorize(*info_, request.principal, request.change));
  return Validate(request.change, store_.schema(), max_key_size());
}

uint64_t Tablet::WallMicros() const { return std::max<int64_t>(0, context_.env.WallNow().time_since_epoch() / 1us); }

// A hybrid logical clock: it follows the wall clock, but never runs backwards, even from one owner to the next.
Stamp Tablet::NextStamp() {
  issued_.time = std::max(WallMicros(), std::max(issued_, applied_).time + 1);
  return issued_;
}

bool Tablet::Replay(const LogRecord& record) {
  if (record.table != table_ || record.edit.stamp <= applied_ || !range().Contains(record.edit.row)) return false;
  Apply(record);
  return true;
}

void Tablet::Apply(const LogRecord& record) {
  record.arrival || info_->peer ? replica_.Apply(record) : store_.Apply(record.edit);
  if (!record.arrival) completions_.Record(record.id, record.completion, context_.settings.remembered_clients);
  if (record.token != 0) completions_.tokens().Add(record.token, record.edit.stamp.time);
  applied_ = record.edit.stamp;
  if (unflushed_bytes() >= context_.settings.memtable_size) flush_wanted_.Raise();
}

Task<> Tablet::Quiesce() {
  state_ = State::kQuiescing;
  while (!locked_rows_.empty() || !blind_writes_.empty()) co_await unlocked_.Next();
}

std::shared_ptr<Tablet> Tablet::Split(std::string_view key) {
  state_ = State::kServing;
  unlocked_.NotifyAll();
  auto left = std::make_shared<Tablet>(context_, table_, store_.Split(key), completions_, applied_);
  load_.GiveAway(key, left->load_);
  left->replica_.Restore(replica_.standing());
  replica_.Restore(replica_.standing());
  return left;
}

void Tablet::Close() {
  state_ = State::kClosed;
  replica_.Wake();
  unlocked_.NotifyAll();
}

}  // namespace tabletop::tablet
