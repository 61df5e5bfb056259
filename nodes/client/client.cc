#include "nodes/client/client.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/backoff.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/seam.h"
#include "nodes/client/paths.h"

namespace tabletop::client {

bool IsPermanent(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) || absl::IsAlreadyExists(status) ||
         absl::IsFailedPrecondition(status) || absl::IsOutOfRange(status) || absl::IsPermissionDenied(status);
}

// A request that was ever sent may yet be acted on: even a refusal may have answered only one copy of it.
absl::Status GiveUp(const absl::Status& obstacle, bool ever_sent) {
  return {ever_sent ? absl::StatusCode::kDeadlineExceeded : absl::StatusCode::kUnavailable,
          fmt::format("the deadline passed; {}", MessageOf(obstacle))};
}

Client::Client(rpc::Endpoint& endpoint, const Config& config)
    : endpoint_(endpoint),
      settings_(config.settings),
      principal_(config.principal),
      cell_(endpoint, config.lock_cell, config.lock),
      locator_(endpoint, cell_, settings_),
      id_{endpoint.env().random().Next()} {}

Task<absl::StatusOr<Row>> Client::ReadRow(std::string_view table, std::string row, ReadOptions options, Time deadline) {
  ReadRowRequest request{.row = std::move(row), .options = std::move(options)};
  co_return co_await CallOwner(table, request.row, request, deadline);
}

Task<absl::StatusOr<ChangeResult>> Client::Mutate(std::string_view table, RowChange change, Time deadline) {
  if (table == kRootName || table == kMetadataName) {
    co_return absl::PermissionDeniedError(fmt::format("only the cluster's own servers may change {}", table));
  }
  co_return co_await MutateAnyTable(table, std::move(change), deadline);
}

Task<absl::StatusOr<ChangeResult>> Client::MutateAnyTable(std::string_view table, RowChange change, Time deadline) {
  const int64_t micros = env().WallNow().time_since_epoch() / 1us;
  const uint64_t sequence = last_sequence_ = std::max<uint64_t>(last_sequence_ + 1, std::max<int64_t>(micros, 0));
  awaited_.insert(sequence);
  const absl::Cleanup retire = [&] { awaited_.erase(sequence); };

  MutateRequest request{.id = {id_, sequence, *awaited_.begin()}, .change = std::move(change)};
  CO_ASSIGN_OR_RETURN(auto reply, co_await CallOwner(table, request.change.row, request, deadline));
  if (!reply.forgotten) co_return std::move(reply.result);
  Probe<"client.mutation-too-old">(env());
  last_sequence_ = std::max(last_sequence_, *reply.forgotten);
  co_return absl::UnknownError("outcome unknown: the tablet no longer remembers mutations as old as this one");
}

Task<absl::StatusOr<ScanRequest::Reply>> Client::Scan(std::string_view table, ScanRequest& request, Time deadline) {
  return CallOwner(table, request.range.start, request, deadline);
}

Task<absl::Status> Client::CreateTable(std::string name, std::vector<Family> families, std::vector<std::string> splits,
                                       Time deadline) {
  const CreateTableRequest request{std::move(name), std::move(families), std::move(splits), env().random().Next()};
  co_return (co_await CallMaster(request, deadline)).status();
}

Task<absl::StatusOr<Address>> Client::FindMaster() {
  const absl::StatusOr<lock::Node> held = co_await cell_.Read(kMasterLock);
  if (absl::IsNotFound(held.status())) co_return absl::UnavailableError("there is no master");
  CO_RETURN_IF_ERROR(held.status());
  CO_ASSIGN_OR_RETURN(const Server master, Decode<Server>(held->contents));
  co_return master.address;
}

Scanner::Scanner(Client& client, std::string table, KeyRange range, ReadOptions options, uint64_t row_limit)
    : client_(client),
      table_(std::move(table)),
      request_{.range = std::move(range), .options = std::move(options), .scan = client.env().random().Next()},
      rows_left_(row_limit == 0 ? UINT64_MAX : row_limit),
      done_(request_.range.empty()) {}

Task<absl::StatusOr<std::vector<Row>>> Scanner::Next(Time deadline) {
  std::vector<Row> rows;
  while (rows.empty() && !done_) {
    request_.row_limit = std::min<uint64_t>(rows_left_, client_.settings().scan_batch_rows);
    CO_ASSIGN_OR_RETURN(ScanRequest::Reply batch, co_await client_.Scan(table_, request_, deadline));
    rows = std::move(batch.rows);
    rows_left_ -= rows.size();
    done_ = !batch.resume || rows_left_ == 0;
    if (!done_) request_.range.start = *std::move(batch.resume);
  }
  co_return rows;
}

}  // namespace tabletop::client
