#include "nodes/client/script_scanner.h"

#include <fmt/core.h>

#include "nodes/client/client.h"

namespace tabletop::client {
namespace {

// A script's reply is seldom as large as its rows, so a step takes as many as this many steps of a scan.
constexpr uint64_t kScanBatchesPerStep = 10;
// A step that takes longer is asked for again, and the repeat waits for the same work.
constexpr Duration kUsualScriptTime = 1s;

}  // namespace

ScriptScanner::ScriptScanner(Client& client, ScriptQuery query)
    : client_(client),
      table_(std::move(query.table)),
      request_{.principal = client.principal(),
               .range = std::move(query.range),
               .options = std::move(query.options),
               .row_limit = kScanBatchesPerStep * client.settings().scan_batch_rows,
               .script = std::move(query.script)},
      finished_(request_.range.empty()),
      failure_(Validate(request_.script)) {}

Task<absl::StatusOr<std::vector<Row>>> ScriptScanner::Next(Time deadline) {
  CO_RETURN_IF_ERROR(failure_);
  request_.step = {client_.env().random().Next()};
  CO_ASSIGN_OR_RETURN(RunScriptRequest::Reply reply,
                      co_await client_.CallOwner(table_, request_.range.start, request_, deadline, kUsualScriptTime));
  if (begun_on_ && begun_on_ != request_.table) co_return DroppedMeanwhile(table_);
  begun_on_ = request_.table;

  rows_read_ += reply.rows_read;
  summary_size_ += summary_.Merge(std::move(reply.output.summary));
  request_.range.start = reply.resume.value_or("");
  finished_ = !reply.resume || request_.range.empty();
  failure_ = absl::Status(reply.code, reply.error);
  if (summary_size_ > script::kMaxSummarySize) {
    failure_ = absl::OutOfRangeError(fmt::format("the script's summary has passed {}; use fewer keys, or fewer rows",
                                                 FormatBytes(script::kMaxSummarySize)));
  }
  co_return std::move(reply.output.rows);
}

}  // namespace tabletop::client
