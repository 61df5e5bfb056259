#include "nodes/client/client.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"
#include "engine/runtime/seam.h"
#include "nodes/client/bulk_write.h"
#include "nodes/client/paths.h"

namespace tabletop::client {
namespace {

constexpr ByteCount kUsualResultSize = 64 * kKiB;

bool IsIndex(std::string_view table) { return table == kRootName || table == kMetadataName; }

absl::Status CheckWritable(std::string_view table) {
  if (!IsIndex(table)) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format("only the cluster's own servers may change {}", table));
}

absl::Status CheckBatchSize(const std::vector<RowChange>& changes) {
  size_t mutations = 0;
  for (const RowChange& change : changes) {
    mutations += std::max<size_t>(1, change.mutations.size() + change.otherwise.size());
  }
  if (mutations <= kMaxMutations) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("the batch has {} mutations, and the limit is {}; send several", mutations, kMaxMutations));
}

Task<absl::StatusOr<ChangeResult>> Refusal(absl::Status status) { co_return status; }

}  // namespace

Client::Client(rpc::Endpoint& endpoint, const Config& config)
    : endpoint_(endpoint),
      settings_(config.settings),
      principal_(config.principal),
      cell_(endpoint, config.lock_cell, config.lock),
      locator_(endpoint, cell_, settings_),
      id_{endpoint.env().random().Next()} {}

Task<absl::StatusOr<Row>> Client::ReadRow(std::string_view table, std::string row, ReadOptions options, Time deadline) {
  CO_RETURN_IF_ERROR(ValidateRowKey(row, MaxKeySize(IsIndex(table))));
  ReadRowRequest request{.principal = principal_, .row = std::move(row), .options = std::move(options)};
  Pursuit pursuit(locator_, table, {request.row}, deadline);
  for (bool timed_out = false; !timed_out;) {
    if (!pursuit.AimFromCache()) CO_RETURN_IF_ERROR(co_await pursuit.Aim());
    request.table = pursuit.route().table;
    absl::StatusOr<Row> reply = co_await endpoint_.Call(pursuit.route().server, request, pursuit.Patience());
    if (reply.ok() || IsPermanent(reply.status())) co_return reply;
    timed_out = absl::IsDeadlineExceeded(reply.status());
    co_await pursuit.Retreat(reply.status());
  }

  // The row may be too large to read and send in one wait. A scan brings it in pieces, and its retries waste no work.
  CO_RETURN_IF_ERROR(co_await pursuit.Aim());
  Scanner scanner(*this, std::string(table), KeyRange::OfRow(request.row), std::move(request.options));
  CO_ASSIGN_OR_RETURN(std::vector<Row> rows, co_await scanner.Next(deadline));
  if (rows.empty()) co_return Row{std::move(request.row)};
  co_return std::move(rows.front());
}

Task<absl::StatusOr<ChangeResult>> Client::Mutate(std::string_view table, RowChange change, Time deadline) {
  if (absl::Status status = CheckWritable(table); !status.ok()) return Refusal(std::move(status));
  return MutateAnyTable(table, std::move(change), deadline);
}

Task<absl::StatusOr<ChangeResult>> Client::MutateAnyTable(std::string_view table, RowChange change, Time deadline,
                                                          Courier* courier, const FirstTry* first) {
  CO_RETURN_IF_ERROR(ValidateRowKey(change.row, MaxKeySize(IsIndex(table))));
  const ByteCount size = codec::Measure(change);
  if (size > kMaxMessageSize - kMiB) {
    co_return absl::InvalidArgumentError(fmt::format("the change to row {} passes the limit of {}; use several changes",
                                                     Quote(change.row.substr(0, 100)), FormatBytes(kMaxChangeSize)));
  }

  const uint64_t sequence = first != nullptr ? first->request.id.sequence : IssueSequence();
  const absl::Cleanup retire = [&] { awaited_.erase(sequence); };
  MutateRequest request{.principal = principal_,
                        .id = {id_, sequence},
                        .change = std::move(change),
                        .room = courier == nullptr ? kUsualResultSize : 0};

  for (Pursuit pursuit(locator_, table, {request.change.row}, deadline);; first = nullptr) {
    if (first != nullptr) {
      pursuit.AimAt(first->route);
    } else if (!pursuit.AimFromCache()) {
      const absl::Status aimed = co_await pursuit.Aim();
      if (pursuit.pinned() && IsPermanent(aimed)) {
        co_return absl::UnknownError(fmt::format("outcome unknown: {}", MessageOf(aimed)));
      }
      CO_RETURN_IF_ERROR(aimed);
    }
    const auto [id, server] = pursuit.route();
    request.table = id;
    request.id.watermark = *awaited_.begin();
    const Duration patience = pursuit.Patience(TimeFor(size + request.room));
    absl::StatusOr<MutateRequest::Reply> reply;
    if (first != nullptr) {
      reply = first->reply;
    } else if (courier == nullptr) {
      reply = co_await endpoint_.Call(server, request, patience);
    } else {
      reply = co_await courier->Send(server, request, size, patience);
    }

    if (IsPermanent(reply.status()) || absl::IsUnknown(reply.status())) co_return reply.status();
    if (!reply.ok()) {
      // It may have taken effect, and a later table of this name would not know.
      if (absl::IsDeadlineExceeded(reply.status())) pursuit.Pin(id);
      if (Planted<"increment-applied-twice">()) request.id.sequence = ++last_sequence_;
      co_await pursuit.Retreat(reply.status());
    } else if (reply->forgotten) {
      Probe<"client.mutation-too-old">(env());
      last_sequence_ = std::max(last_sequence_, *reply->forgotten);
      co_return absl::UnknownError("outcome unknown: the tablet no longer remembers mutations as old as this one");
    } else if (reply->withheld && courier == nullptr) {
      pursuit.Pin(id);
      request.room = *reply->withheld;
    } else {
      co_return std::move(reply->result);
    }
  }
}

uint64_t Client::IssueSequence() {
  const int64_t micros = env().WallNow().time_since_epoch() / 1us;
  last_sequence_ = std::max<uint64_t>(last_sequence_ + 1, std::max<int64_t>(micros, 0));
  awaited_.insert(awaited_.end(), last_sequence_);
  return last_sequence_;
}

Task<std::vector<absl::Status>> Client::MutateRows(std::string_view table, std::vector<RowChange> changes,
                                                   Time deadline) {
  absl::Status refusal = CheckWritable(table);
  refusal.Update(CheckBatchSize(changes));
  std::vector<absl::Status> statuses(changes.size(), refusal);
  if (!refusal.ok()) co_return statuses;
  BulkWrite write(*this, table, deadline, statuses);
  co_await write.Run(changes);
  co_return statuses;
}

Task<absl::Status> Client::DeleteRange(std::string_view table, KeyRange range, Time deadline) {
  CO_RETURN_IF_ERROR(CheckWritable(table));
  const Filter keys_only{filters::Chain{{{filters::CellsPerRow{1}}, {filters::StripValue{}}}}};
  // A row that a rule has wholly collected is deleted too, or a looser rule would bring it back.
  const ReadOptions stored_rows{.filter = keys_only, .with_collected = true};
  bool begun = false;
  for (Scanner scanner(*this, std::string(table), std::move(range), stored_rows); !scanner.done();) {
    absl::StatusOr<std::vector<Row>> rows = co_await scanner.Next(deadline);
    absl::Status outcome = rows.status();
    if (rows.ok()) {
      std::vector<RowChange> deletes;
      for (Row& row : *rows) deletes.push_back({.row = std::move(row.key), .mutations = {DeleteRow{}}});
      for (const absl::Status& status : co_await MutateRows(table, std::move(deletes), deadline)) {
        begun = begun || status.ok() || OutcomeUnknown(status);
        outcome.Update(status);
      }
    }
    if (outcome.ok()) continue;
    if (!begun || OutcomeUnknown(outcome)) co_return outcome;
    co_return absl::UnknownError(fmt::format("only some of the rows may be deleted: {}", MessageOf(outcome)));
  }
  co_return absl::OkStatus();
}

Task<absl::Status> Client::DeletePrefix(std::string_view table, std::string prefix, Time deadline) {
  if (prefix.empty()) co_return absl::InvalidArgumentError("the prefix is empty; to delete every row, delete a range");
  co_return co_await DeleteRange(table, KeyRange::OfPrefix(prefix), deadline);
}

Task<absl::StatusOr<std::vector<KeySample>>> Client::SampleKeys(std::string_view table, Time deadline,
                                                                ByteCount spacing) {
  std::vector<KeySample> samples;
  SampleKeysRequest request{.principal = principal_, .spacing = spacing};
  ByteCount passed = 0;
  do {
    const TableId earlier = request.table;
    CO_ASSIGN_OR_RETURN(SampleKeysRequest::Reply tablet, co_await CallOwner(table, request.row, request, deadline));
    if (earlier && earlier != request.table) co_return DroppedMeanwhile(table);
    // After a merge, the tablet may start before the row.
    std::erase_if(tablet.samples,
                  [&](const KeySample& found) { return !found.key.empty() && found.key <= request.row; });
    for (KeySample& sample : tablet.samples) samples.push_back({std::move(sample.key), passed + sample.offset});
    request.row = samples.back().key;
    passed = samples.back().offset;
  } while (!request.row.empty());
  co_return samples;
}

Task<absl::StatusOr<Address>> Client::FindMaster() {
  const absl::StatusOr<lock::Node> held = co_await cell_.Read(kMasterLock);
  if (absl::IsNotFound(held.status())) co_return absl::UnavailableError("there is no master");
  CO_RETURN_IF_ERROR(held.status());
  CO_ASSIGN_OR_RETURN(const Server master, Decode<Server>(held->contents));
  co_return master.address;
}

}  // namespace tabletop::client
