#include "nodes/replication/progress.h"

#include <algorithm>

#include "nodes/replication/messages.h"

namespace tabletop::replication {
namespace {

// Asks each of the table's tablets in turn.
template <typename Request>
Task<absl::Status> AskAll(client::Client& client, std::string table, Request request, Time deadline, auto hear) {
  do {
    CO_ASSIGN_OR_RETURN(const auto tablet, co_await client.CallOwner(table, request.row, request, deadline));
    hear(tablet);
    request.row = tablet.range.end;
  } while (!request.row.empty());
  co_return absl::OkStatus();
}

}  // namespace

Task<absl::StatusOr<Progress>> Measure(client::Client& client, std::string table, LinkId link, Time deadline) {
  Progress progress;
  const auto add = [&](const StandingRequest::Reply& tablet) {
    ++progress.tablets;
    if (tablet.resynchronising) ++progress.resynchronising;
    if (tablet.waiting_since == 0) return;
    ++progress.waiting;
    progress.lag = std::max(progress.lag, tablet.lag);
    progress.oldest = std::min(progress.oldest, tablet.waiting_since);
  };
  CO_RETURN_IF_ERROR(co_await AskAll(client, std::move(table), StandingRequest{.link = link}, deadline, add));
  co_return progress;
}

Task<absl::StatusOr<uint64_t>> Mark(client::Client& client, std::string table, LinkId link, Time deadline) {
  uint64_t mark = 0;
  const auto raise = [&](const TickRequest::Reply& tick) { mark = std::max(mark, tick.time); };
  CO_RETURN_IF_ERROR(co_await AskAll(client, std::move(table), TickRequest{.link = link}, deadline, raise));
  co_return mark;
}

}  // namespace tabletop::replication
