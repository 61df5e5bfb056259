#include "nodes/gateway/writes.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>

#include "nodes/gateway/filters.h"
#include "nodes/gateway/mutations.h"
#include "nodes/gateway/row_keys.h"
#include "nodes/gateway/statuses.h"
#include "nodes/gateway/target.h"

namespace tabletop::gateway {
namespace {

constexpr ByteCount kFullStatusResponse = 512 * kKiB;

absl::Status NoMutations() { return Invalid("No mutations provided"); }  // Clients match this text.

// Most writes have only whole milliseconds, which suit every table, so they need not ask about theirs.
Task<absl::StatusOr<Timekeeping>> TimekeepingOf(const Context& context, const std::string& table, bool whole_millis) {
  Timestamp granularity = kMillis;
  if (!whole_millis) {
    CO_ASSIGN_OR_RETURN(granularity,
                        co_await context.granularities.Find(context.client, table, context.call.Deadline()));
  }
  co_return Timekeeping{granularity, context.env().WallNow()};
}

// An `Entry` is a MutateRowRequest, or one entry of a MutateRowsRequest.
template <typename Entry>
bool IsRepeatable(const Entry& entry) {
  return !entry.idempotency().token().empty() || AreIdempotent(entry.mutations());
}

template <typename Entry>
absl::StatusOr<RowChange> ToChange(Entry& entry, const Timekeeping& time) {
  RETURN_IF_ERROR(CheckRowKey(entry.row_key()));
  if (entry.mutations().empty()) return NoMutations();
  RowChange change{.row = std::move(*entry.mutable_row_key()), .granularity = time.granularity};
  ASSIGN_OR_RETURN(change.mutations, ToMutations(*entry.mutable_mutations(), time));
  ASSIGN_OR_RETURN(change.token, ToToken(entry.idempotency(), time.now));
  return change;
}

absl::Status CheckBatch(const v2::MutateRowsRequest& request) {
  size_t mutations = 0;
  for (const auto& entry : request.entries()) mutations += std::max(1, entry.mutations_size());
  if (mutations == 0) return NoMutations();
  if (mutations <= kMaxMutations) return absl::OkStatus();
  return Invalid("the batch has {} mutations, and the limit is {}; send several", mutations, kMaxMutations);
}

// An entry that succeeded is encoded without building a message for it.
void AddStatus(std::string& response, size_t index, const absl::Status& status) {
  using Entry = v2::MutateRowsResponse::Entry;
  protozero::pbf_writer entries(response);
  protozero::pbf_writer entry(entries, v2::MutateRowsResponse::kEntriesFieldNumber);
  entry.add_uint64(Entry::kIndexFieldNumber, index);
  if (status.ok()) return entry.add_message(Entry::kStatusFieldNumber, "", 0);
  google::rpc::Status error;
  error.set_code(status.raw_code());
  error.set_message(std::string(MessageOf(status)));
  entry.add_message(Entry::kStatusFieldNumber, error.SerializeAsString());
}

Task<absl::Status> SendStatuses(Call& call, const std::vector<absl::Status>& statuses) {
  std::string response;
  for (size_t index = 0; index < statuses.size(); ++index) {
    if (response.size() >= kFullStatusResponse) CO_RETURN_IF_ERROR(co_await call.Send(std::exchange(response, {})));
    AddStatus(response, index, statuses[index]);
  }
  call.Reply(std::move(response));
  co_return absl::OkStatus();
}

// `cells` has one for each column, in a row's order.
void FillRow(v2::Row& row, std::vector<Cell> cells) {
  v2::Family* family = nullptr;
  for (Cell& cell : cells) {
    if (family == nullptr || family->name() != cell.family) (family = row.add_families())->set_name(cell.family);
    v2::Column& column = *family->add_columns();
    column.set_qualifier(std::move(cell.qualifier));
    v2::Cell& version = *column.add_cells();
    version.set_timestamp_micros(cell.timestamp);
    version.set_value(std::move(cell.value));
  }
}

}  // namespace

Task<absl::StatusOr<v2::MutateRowResponse>> MutateRow(const Context& context, v2::MutateRowRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string table, TargetOf(request));
  CO_ASSIGN_OR_RETURN(const auto time, co_await TimekeepingOf(context, table, HaveWholeMillis(request.mutations())));
  CO_ASSIGN_OR_RETURN(RowChange change, ToChange(request, time));
  if (!IsRepeatable(request)) context.call.MarkUnrepeatable();
  CO_RETURN_IF_ERROR((co_await context.client.Mutate(table, std::move(change), context.call.Deadline())).status());
  co_return v2::MutateRowResponse();
}

Task<absl::Status> MutateRows(const Context& context, v2::MutateRowsRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string table, TargetOf(request));
  CO_RETURN_IF_ERROR(CheckBatch(request));
  auto& entries = *request.mutable_entries();
  const bool whole_millis =
      std::all_of(entries.begin(), entries.end(), [](const auto& entry) { return HaveWholeMillis(entry.mutations()); });
  CO_ASSIGN_OR_RETURN(const Timekeeping time, co_await TimekeepingOf(context, table, whole_millis));

  // An entry that is refused here does not hold back the others.
  std::vector<absl::Status> statuses;
  std::vector<RowChange> changes;
  statuses.reserve(entries.size());
  changes.reserve(entries.size());
  for (auto& entry : entries) {
    absl::StatusOr<RowChange> change = ToChange(entry, time);
    statuses.push_back(change.status());
    if (change.ok()) changes.push_back(*std::move(change));
    if (!IsRepeatable(entry)) context.call.MarkUnrepeatable();
  }
  const auto outcomes = co_await context.client.MutateRows(table, std::move(changes), context.call.Deadline());

  const auto lacks_table = [](const absl::Status& status) {
    return absl::IsNotFound(status) && !IsMissingFamily(status);
  };
  if (!outcomes.empty() && std::ranges::all_of(outcomes, lacks_table)) co_return outcomes.front();
  auto outcome = outcomes.begin();
  for (int index = 0; index < entries.size(); ++index) {
    if (statuses[index].ok()) statuses[index] = ForClient(*outcome++, !IsRepeatable(entries[index]));
  }
  co_return co_await SendStatuses(context.call, statuses);
}

Task<absl::StatusOr<v2::CheckAndMutateRowResponse>> CheckAndMutateRow(const Context& context,
                                                                      v2::CheckAndMutateRowRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string table, TargetOf(request));
  CO_RETURN_IF_ERROR(CheckRowKey(request.row_key()));
  const bool whole_millis = HaveWholeMillis(request.true_mutations()) && HaveWholeMillis(request.false_mutations());
  CO_ASSIGN_OR_RETURN(const Timekeeping time, co_await TimekeepingOf(context, table, whole_millis));
  RowChange change{.row = request.row_key(), .granularity = time.granularity};
  CO_ASSIGN_OR_RETURN(change.predicate, ToFilter(request.predicate_filter(), context.env().random()));
  CO_ASSIGN_OR_RETURN(change.mutations, ToMutations(*request.mutable_true_mutations(), time));
  CO_ASSIGN_OR_RETURN(change.otherwise, ToMutations(*request.mutable_false_mutations(), time));

  context.call.MarkUnrepeatable();
  CO_ASSIGN_OR_RETURN(const ChangeResult result,
                      co_await context.client.Mutate(table, std::move(change), context.call.Deadline()));
  v2::CheckAndMutateRowResponse response;
  response.set_predicate_matched(result.matched);
  co_return response;
}

Task<absl::StatusOr<v2::ReadModifyWriteRowResponse>> ReadModifyWriteRow(const Context& context,
                                                                        v2::ReadModifyWriteRowRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string table, TargetOf(request));
  CO_RETURN_IF_ERROR(CheckRowKey(request.row_key()));
  RowChange change{.row = request.row_key()};
  CO_ASSIGN_OR_RETURN(change.granularity,
                      co_await context.granularities.Find(context.client, table, context.call.Deadline()));
  CO_ASSIGN_OR_RETURN(change.mutations, ToMutations(*request.mutable_rules()));

  context.call.MarkUnrepeatable();
  CO_ASSIGN_OR_RETURN(ChangeResult result,
                      co_await context.client.Mutate(table, std::move(change), context.call.Deadline()));
  v2::ReadModifyWriteRowResponse response;
  response.mutable_row()->set_key(request.row_key());
  FillRow(*response.mutable_row(), std::move(result.cells));
  co_return response;
}

}  // namespace tabletop::gateway
