#include "nodes/tablet/scans.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::tablet {
namespace {

ByteCount ReplySize() { return Nudged<"tablet.short-scan">() ? 40 : kMiB; }

}  // namespace

Scans::Scans(rpc::Endpoint& endpoint, const TabletMap& tablets)
    : env_(endpoint.env()), tablets_(tablets), service_(endpoint) {
  scope_.Spawn(ExpireScans());
  service_.Serve(this, &Scans::OnScan);
  service_.Serve(this, &Scans::OnMoreOfRow);
}

Task<absl::StatusOr<Scans::Reply>> Scans::OnScan(client::ScanRequest request) {
  if (request.ranges.empty()) co_return absl::InvalidArgumentError("a scan must name some rows");
  if (!request.scan) {
    Scan scan;
    co_return co_await Begin(request, scan);
  }
  if (const auto known = scans_.find(request.scan); known != scans_.end()) {
    if (known->second.working || request.step <= known->second.step) co_return Repeat(known->second, request.step);
    scans_.erase(known);
  }

  const bool by_cursor = !request.reversed && Planted<"scan-retry-skips-batch">();
  if (by_cursor) {
    request.ranges = RowSet{.ranges = request.ranges}.Ranges({cursors_[request.scan], ""});
    if (request.ranges.empty()) co_return Reply{};
  }
  Scan& scan = scans_.emplace(request.scan, Scan{.step = request.step}).first->second;
  absl::StatusOr<Reply> reply = co_await Begin(request, scan);
  if (by_cursor && reply.ok()) cursors_[request.scan] = reply->resume.value_or(request.Hull().end);

  const auto holds = [](const auto& entry) { return static_cast<bool>(entry.second.hold); };
  if (reply.ok() && scan.reading->open() && static_cast<size_t>(std::ranges::count_if(scans_, holds)) >= kMostHeld) {
    reply = absl::ResourceExhaustedError("its server is sending as many wide rows as it can");
  }
  co_return Conclude(request.scan, std::move(reply));
}

// The snapshot was taken under the lease, so the rest of the row needs neither the lease nor the tablet.
Task<absl::StatusOr<Scans::Reply>> Scans::OnMoreOfRow(const client::MoreOfRowRequest& request) {
  const auto known = scans_.find(request.scan);
  if (known == scans_.end() || !request.hold || known->second.hold != request.hold) {
    co_return absl::UnavailableError("its server no longer holds the row");
  }
  Scan& scan = known->second;
  if (scan.working || !scan.reading || request.step != scan.step + 1) co_return Repeat(scan, request.step);
  if (Nudged<"tablet.let-go-of-row">()) co_return Conclude(request.scan, absl::UnavailableError("the row was let go"));
  scan.step = request.step;
  scan.working = true;
  scan.repeated = false;
  co_return Conclude(request.scan, co_await scan.reading->Next(ReplySize()));
}

Task<absl::StatusOr<Scans::Reply>> Scans::Begin(const client::ScanRequest& request, Scan& scan) {
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<Tablet> tablet, tablets_.Require(request.table, request.Entrance()));
  co_return co_await tablet->Scan(request, ReplySize(), scan.reading);
}

absl::StatusOr<Scans::Reply> Scans::Repeat(Scan& scan, uint64_t step) {
  if (scan.working) {
    scan.repeated = true;
    return absl::ResourceExhaustedError("its server is still reading");
  }
  if (step != scan.step) return absl::UnavailableError("the scan has gone past that step");
  Probe<"tablet.scan-step-repeated">(env_);
  return scan.answer;
}

absl::StatusOr<Scans::Reply> Scans::Conclude(client::ScanId id, absl::StatusOr<Reply> reply) {
  Scan& scan = scans_.at(id);
  if (!reply.ok() || (!scan.reading->open() && !scan.repeated)) {
    scans_.erase(id);
    return reply;
  }
  if (scan.reading->open()) {
    if (!scan.hold) Probe<"tablet.row-held">(env_);
    if (!scan.hold) scan.hold = {env_.random().Next() | 1};
    reply->hold = scan.hold;
  } else {
    scan.reading.reset();
  }
  scan.working = false;
  scan.answer = *reply;
  scan.expiry = env_.Now() + kHoldTime;
  kept_.Raise();
  return reply;
}

Task<> Scans::ExpireScans() {
  for (;;) {
    kept_.Lower();
    std::erase_if(scans_,
                  [&](const auto& entry) { return !entry.second.working && entry.second.expiry <= env_.Now(); });
    Time next = kNever;
    for (const auto& [id, scan] : scans_) {
      if (!scan.working) next = std::min(next, scan.expiry);
    }
    // Whatever is kept later expires later.
    if (next == kNever) {
      co_await kept_.Raised();
    } else {
      co_await env_.SleepUntil(next);
    }
  }
}

}  // namespace tabletop::tablet
