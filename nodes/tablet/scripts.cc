#include "nodes/tablet/scripts.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "engine/runtime/seam.h"

namespace tabletop::tablet {

Scripts::Scripts(rpc::Endpoint& endpoint, const TabletMap& tablets)
    : env_(endpoint.env()), tablets_(tablets), service_(endpoint) {
  service_.Serve(this, &Scripts::OnRunScript);
}

Task<absl::StatusOr<Scripts::Reply>> Scripts::OnRunScript(client::RunScriptRequest request) {
  std::string step = fmt::format("{} {} {}", request.table.value, request.step.value, request.principal);
  return under_way_.Await(std::move(step), TakeStep(std::move(request)));
}

Task<absl::StatusOr<Scripts::Reply>> Scripts::TakeStep(client::RunScriptRequest request) {
  if (steps_ == kMostSteps) co_return absl::ResourceExhaustedError("its server is running as many scripts as it can");
  ++steps_;
  const absl::Cleanup leave = [this] { --steps_; };

  Schema schema;
  CO_ASSIGN_OR_RETURN(Reading::Reply read, co_await ReadRows(request, schema));
  ByteCount bytes = 0;
  for (const Row& row : read.rows) bytes += row.Size();
  const Semaphore::Permit turn = co_await interpreter_.Acquire();
  script::Outcome outcome;
  co_await env_.Offload(bytes, [&] { outcome = script::Run(request.script, read.rows, &schema); });

  if (outcome.rows_done < read.rows.size()) read.resume = read.rows[outcome.rows_done].key;
  co_return Reply{std::move(outcome.output), std::move(read.resume), outcome.rows_done, outcome.failure.code(),
                  std::string(MessageOf(outcome.failure))};
}

// As a scan reads them, under the lease and the access lists. Each is whole, or else too large for a script.
// `schema` becomes a copy of the table's, which may change while the script runs.
Task<absl::StatusOr<Reading::Reply>> Scripts::ReadRows(const client::RunScriptRequest& request, Schema& schema) {
  const client::ScanRequest scan{.table = request.table,
                                 .principal = request.principal,
                                 .ranges = {request.range},
                                 .options = request.options,
                                 .row_limit = Nudged<"tablet.short-script-step">() ? 2 : request.row_limit,
                                 .scan = {1}};
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<Tablet> tablet, tablets_.Require(scan.table, scan.Entrance()));
  std::optional<Reading> reading;
  CO_ASSIGN_OR_RETURN(Reading::Reply read, co_await tablet->Scan(scan, script::kMaxInputSize, reading));
  schema = tablet->store().schema();
  while (reading->open() && read.rows.back().Size() <= script::kMaxInputSize) {
    CO_ASSIGN_OR_RETURN(Reading::Reply more, co_await reading->Next(script::kMaxInputSize));
    std::ranges::move(more.rows.front().cells, std::back_inserter(read.rows.back().cells));
    read.resume = std::move(more.resume);
  }
  if (!read.rows.empty() && read.rows.back().cells.empty()) read.rows.pop_back();
  co_return read;
}

}  // namespace tabletop::tablet
