#include "nodes/gateway/reads.h"

#include <absl/strings/escaping.h>

#include "nodes/gateway/chunker.h"
#include "nodes/gateway/filters.h"
#include "nodes/gateway/large_cells.h"
#include "nodes/gateway/reach.h"
#include "nodes/gateway/row_keys.h"
#include "nodes/gateway/statuses.h"
#include "nodes/gateway/target.h"

namespace tabletop::gateway {
namespace {

constexpr ByteCount kMaxReadRequestSize = 512 * kKiB;

// A client whose flags cannot be read has none.
v2::FeatureFlags FeaturesOf(const Call& call) {
  v2::FeatureFlags features;
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(std::string(call.Header("bigtable-features")), &bytes) ||
      !features.ParseFromString(bytes)) {
    features.Clear();
  }
  return features;
}

absl::StatusOr<client::Query> ToQuery(const Context& context, const v2::ReadRowsRequest& request) {
  if (const ByteCount size = request.ByteSizeLong(); size > kMaxReadRequestSize) {
    return Invalid("the request has {} bytes, and the limit is {}; use several reads", size, kMaxReadRequestSize);
  }
  if (request.rows_limit() < 0) return Invalid("rows_limit is {}; give 0 for no limit, or more", request.rows_limit());
  if (request.reversed() && !FeaturesOf(context.call).reverse_scans()) {
    return absl::UnimplementedError("the client has not said that it can read in reverse; upgrade its library");
  }
  client::Query query{
      .rows = {}, .reversed = request.reversed(), .row_limit = static_cast<uint64_t>(request.rows_limit())};
  ASSIGN_OR_RETURN(query.table, TargetOf(request));
  ASSIGN_OR_RETURN(query.rows, ToRowSet(request.rows()));
  if (request.has_filter()) {
    ASSIGN_OR_RETURN(query.options.filter, ToFilter(request.filter(), context.env().random()));
    if (!context.client.principal().empty()) query.options.families = ReachOf(*query.options.filter);
  }
  return query;
}

// Tablet servers do not say what they passed over, so only what was returned counts as seen.
v2::ReadRowsResponse Statistics(const Chunker& chunker, Duration latency) {
  v2::ReadRowsResponse response;
  v2::FullReadStatsView& view = *response.mutable_request_stats()->mutable_full_read_stats_view();
  v2::ReadIterationStats& counts = *view.mutable_read_iteration_stats();
  counts.set_rows_seen_count(chunker.rows_committed());
  counts.set_rows_returned_count(chunker.rows_committed());
  counts.set_cells_seen_count(chunker.cells_committed());
  counts.set_cells_returned_count(chunker.cells_committed());
  *view.mutable_request_latency_stats()->mutable_frontend_server_latency() = ToProto(latency);
  return response;
}

}  // namespace

// The next piece is fetched while the last response is on its way, and no further ahead than that.
Task<absl::Status> ReadRows(const Context& context, v2::ReadRowsRequest& request) {
  Call& call = context.call;
  CO_ASSIGN_OR_RETURN(client::Query query, ToQuery(context, request));
  client::Scanner scanner(context.client, std::move(query));
  Chunker chunker;
  LargeCells large_cells(call.budgets());
  std::string passed;  // The furthest key that the client has been told of.
  std::string last_response;
  while (!scanner.done()) {
    CO_ASSIGN_OR_RETURN(client::Piece piece, co_await large_cells.Step(scanner, chunker.backlog(), call));
    const bool barren = piece.rows.empty();
    if (!barren) passed = piece.rows.back().key;
    chunker.Add(std::move(piece));
    for (large_cells.Hold(chunker.backlog()); !chunker.drained();) {
      CO_ASSIGN_OR_RETURN(std::string response, chunker.NextResponse());
      large_cells.Hold(chunker.backlog());
      if (scanner.done() && chunker.drained()) {
        last_response = std::move(response);
      } else {
        CO_RETURN_IF_ERROR(co_await call.Send(std::move(response), chunker.backlog()));
      }
    }

    // A client that has to start again need not have the same rows filtered out twice.
    if (!barren || !chunker.idle()) continue;
    const std::string scanned = scanner.LastScanned();
    const bool further =
        !scanned.empty() && (passed.empty() || (request.reversed() ? scanned < passed : scanned > passed));
    if (further && FeaturesOf(call).last_scanned_row_responses()) {
      v2::ReadRowsResponse progress;
      progress.set_last_scanned_row_key(passed = scanned);
      CO_RETURN_IF_ERROR(co_await call.Send(progress.SerializeAsString()));
    }
  }

  if (request.request_stats_view() == v2::ReadRowsRequest::REQUEST_STATS_FULL) {
    Statistics(chunker, context.env().Now() - call.arrival()).AppendToString(&last_response);
  }
  if (!last_response.empty()) call.Reply(std::move(last_response));
  co_return absl::OkStatus();
}

Task<absl::Status> SampleRowKeys(const Context& context, v2::SampleRowKeysRequest& request) {
  CO_ASSIGN_OR_RETURN(const std::string table, TargetOf(request));
  CO_ASSIGN_OR_RETURN(const KeyRange range, ToKeyRange(request.row_range()));
  CO_ASSIGN_OR_RETURN(const auto samples, co_await context.client.SampleKeys(table, context.call.Deadline()));
  const std::string& end = EndKeyOf(request.row_range());
  for (const KeySample& sample : samples) {
    const bool last = sample.key.empty() || (!end.empty() && sample.key >= end);
    if (!last && sample.key <= range.start) continue;
    v2::SampleRowKeysResponse response;
    response.set_row_key(last ? end : sample.key);
    response.set_offset_bytes(static_cast<int64_t>(sample.offset));
    CO_RETURN_IF_ERROR(co_await context.call.Send(response.SerializeAsString()));
    if (last) break;
  }
  co_return absl::OkStatus();
}

Task<absl::StatusOr<v2::PingAndWarmResponse>> PingAndWarm(const Context& /*context*/,
                                                          v2::PingAndWarmRequest& /*request*/) {
  co_return v2::PingAndWarmResponse();
}

}  // namespace tabletop::gateway
