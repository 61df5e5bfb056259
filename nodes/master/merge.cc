#include "nodes/master/merge.h"

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"

namespace tabletop::master {
namespace {

using client::Catalog;
using client::Descriptor;

Task<> DawdleInMerge(Env& env) {
  if (Nudged<"master.slow-merge">()) co_await env.Sleep(env.random().Between(0ms, 1000ms));
}

// Step 2.
Task<absl::Status> CommitMerge(Catalog& catalog, const Descriptor& left, Descriptor& right) {
  right = right.Absorbing(left);
  CO_RETURN_IF_ERROR(co_await catalog.Update(right));
  catalog.client().env().Emit(client::TabletsMerged{right.table, right.id, left.id, right.range});
  co_return absl::OkStatus();
}

// Steps 3 and 4. If the left row has changed, it can only be that someone else has retired it.
Task<absl::Status> FinishMerge(Catalog& catalog, Descriptor& merged) {
  Env& env = catalog.client().env();
  const client::Absorbed left = *std::exchange(merged.absorbed, std::nullopt);
  if (co_await catalog.Retire(merged.table, left.row)) env.Emit(client::TabletRetired{merged.table, left.id});
  co_await DawdleInMerge(env);
  co_return co_await catalog.Update(merged);
}

// Were `left` out of date, and its merge over, the change that frees it would be refused.
Task<absl::Status> SettleLeft(Catalog& catalog, Descriptor& left) {
  Probe<"master.merge-found-prepared">(catalog.client().env());
  absl::StatusOr<Descriptor> right = co_await catalog.Read(left.table, left.joining->end);
  if (!absl::IsNotFound(right.status())) CO_RETURN_IF_ERROR(right.status());
  if (right.ok() && right->row() == left.joining) CO_RETURN_IF_ERROR(co_await CommitMerge(catalog, left, *right));
  if (right.ok() && right->absorbed && right->absorbed->id == left.id) {
    co_return absl::AbortedError("the tablet has been merged away");
  }
  Probe<"master.merge-voided">(catalog.client().env());
  left.joining.reset();
  co_return co_await catalog.Update(left);
}

}  // namespace

Task<absl::StatusOr<Descriptor>> Merge(Catalog& catalog, Descriptor left, Descriptor right) {
  Env& env = catalog.client().env();
  if (left.range.end != right.range.start) co_return absl::AbortedError("a split has come between the tablets");
  left.joining = right.row();
  CO_RETURN_IF_ERROR(co_await catalog.Update(left));
  env.Emit(client::MergePrepared{right.id, left.id});
  co_await DawdleInMerge(env);
  CO_RETURN_IF_ERROR(co_await CommitMerge(catalog, left, right));
  co_await DawdleInMerge(env);
  CO_RETURN_IF_ERROR(co_await FinishMerge(catalog, right));
  co_return right;
}

Task<absl::Status> SettleMerge(Catalog& catalog, Descriptor& tablet) {
  if (tablet.joining) co_return co_await SettleLeft(catalog, tablet);
  if (!tablet.absorbed) co_return absl::OkStatus();
  Probe<"master.merge-rolled-forward">(catalog.client().env());
  co_return co_await FinishMerge(catalog, tablet);
}

}  // namespace tabletop::master
