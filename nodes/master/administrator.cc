#include "nodes/master/administrator.h"

#include <fmt/core.h>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "nodes/client/directory.h"
#include "nodes/master/alterations.h"
#include "nodes/master/flush_table.h"

namespace tabletop::master {
namespace {

namespace order = client::order;
using client::NoSuch;
using client::SnapshotInfo;
using client::TableInfo;
using client::TableState;
using client::ValidateName;

absl::Status NameIsTaken(std::string_view kind, std::string_view name) {
  return absl::AlreadyExistsError(fmt::format("there is a {} {} already", kind, Quote(name)));
}

}  // namespace

// A job is waited for a little less long than the client waits, so that the client hears what is holding it up.
Administrator::Administrator(client::Client& client, files::Client& files, files::WriterId writer, TableRoll& roll,
                             std::function<void(client::Descriptor)> on_new_tablet)
    : client_(client),
      env_(client.env()),
      roll_(roll),
      registry_(client.cell()),
      settler_(client, files, writer, registry_, jobs_, roll, std::move(on_new_tablet)),
      jobs_(env_, 3 * client.settings().request_timeout),
      service_(client.endpoint()) {
  scope_.Spawn(settler_.CreateSystemTables());
  scope_.Spawn(KeepTidy());
  service_.Serve(this, &Administrator::OnTicket);
  service_.Serve(this, &Administrator::OnRequest);
}

Task<absl::StatusOr<client::TicketRequest::Reply>> Administrator::OnTicket(client::TicketRequest /*request*/) {
  CO_ASSIGN_OR_RETURN(const Ticket ticket, co_await registry_.IssueTicket());
  co_return client::TicketRequest::Reply{ticket};
}

Task<absl::StatusOr<Administrator::Request::Reply>> Administrator::OnRequest(const Request& request) {
  const absl::Status status =
      co_await std::visit([&](const auto& asked) { return Obey(request, asked); }, request.order);
  if (status.ok() || absl::IsUnknown(status)) co_return Request::Reply{.forgotten = !status.ok()};
  if (!client::IsPermanent(status)) untidy_.Raise();  // The client may not come back.
  co_return status;
}

Task<absl::Status> Administrator::Obey(const Request& request, const order::Create& order) {
  CO_RETURN_IF_ERROR(ValidateName("table", order.table));
  CO_ASSIGN_OR_RETURN(const TableInfo planned, PlanTable({request.ticket.value}, order.spec));
  co_return co_await Commit<TableInfo>(request.ticket, order.table, Turn::kWait, [&](auto& table) {
    if (table) return NameIsTaken("table", order.table);
    table = planned;
    return absl::OkStatus();
  });
}

Task<absl::Status> Administrator::Obey(const Request& request, const order::Alter& order) {
  CO_RETURN_IF_ERROR(ValidateName("table", order.table));
  co_return co_await Commit<TableInfo>(request.ticket, order.table, Turn::kWait, [&](auto& table) {
    if (!table) return NoSuch("table", order.table);
    RETURN_IF_ERROR(CheckAdministrator(*table, request.principal, order.table));
    ASSIGN_OR_RETURN(table, AlterTable(*table, order.alterations));
    table->unannounced = true;
    return absl::OkStatus();
  });
}

// It overtakes, so that a table can be dropped even if its creation is stuck.
Task<absl::Status> Administrator::Obey(const Request& request, const order::Drop& order) {
  CO_RETURN_IF_ERROR(ValidateName("table", order.table));
  co_return co_await Commit<TableInfo>(request.ticket, order.table, Turn::kOvertake, [&](auto& table) {
    if (!table) return NoSuch("table", order.table);
    if (table->state == TableState::kDropped) return absl::UnavailableError("another call is dropping the table");
    RETURN_IF_ERROR(CheckAdministrator(*table, request.principal, order.table));
    // A creation that is stuck cannot be altered, and has no data to protect.
    if (table->state == TableState::kReady) RETURN_IF_ERROR(CheckUnprotected(*table));
    env_.Emit(client::DropStarted{table->id});
    table = TableInfo::Dropped(table->id);
    return absl::OkStatus();
  });
}

// It changes nothing that a read can see, so it needs no receipt.
Task<absl::Status> Administrator::Obey(const Request& request, const order::Compact& order) {
  CO_ASSIGN_OR_RETURN(const TableInfo table, co_await client::ReadTable(client_.cell(), order.table));
  CO_RETURN_IF_ERROR(CheckAdministrator(table, request.principal, order.table));
  co_return co_await jobs_.Join(fmt::format("compacting {} (ticket {})", Quote(order.table), request.ticket.value),
                                Compact(order.table, table.id));
}

Task<absl::Status> Administrator::Compact(std::string name, TableId table) {
  co_return (co_await FlushTable(client_, std::move(name), table, Flush::kMajor)).status();
}

Task<absl::Status> Administrator::Obey(const Request& request, const order::TakeSnapshot& order) {
  CO_RETURN_IF_ERROR(ValidateName("snapshot", order.snapshot));
  const absl::StatusOr<TableInfo> table = co_await client::ReadTable(client_.cell(), order.table);
  co_return co_await Commit<SnapshotInfo>(request.ticket, order.snapshot, Turn::kWait, [&](auto& snapshot) {
    RETURN_IF_ERROR(table.status());
    RETURN_IF_ERROR(CheckAdministrator(*table, request.principal, order.table));
    if (snapshot) return NameIsTaken("snapshot", order.snapshot);
    snapshot = SnapshotInfo{{request.ticket.value}, order.table, *table};
    return absl::OkStatus();
  });
}

Task<absl::Status> Administrator::Obey(const Request& request, const order::DeleteSnapshot& order) {
  CO_RETURN_IF_ERROR(ValidateName("snapshot", order.snapshot));
  co_return co_await Commit<SnapshotInfo>(request.ticket, order.snapshot, Turn::kOvertake, [&](auto& snapshot) {
    if (!snapshot) return NoSuch("snapshot", order.snapshot);
    RETURN_IF_ERROR(CheckAdministrator(snapshot->table, request.principal, order.snapshot));
    env_.Emit(client::SnapshotDeleteStarted{snapshot->id});
    snapshot.reset();
    return absl::OkStatus();
  });
}

Task<absl::Status> Administrator::Obey(const Request& request, const order::Restore& order) {
  CO_RETURN_IF_ERROR(ValidateName("snapshot", order.snapshot));
  CO_RETURN_IF_ERROR(ValidateName("table", order.table));
  CO_ASSIGN_OR_RETURN(const auto entry, co_await client::ReadEntry<SnapshotInfo>(client_.cell(), order.snapshot));
  const std::optional<SnapshotInfo>& snapshot = entry.value;
  co_return co_await Commit<TableInfo>(request.ticket, order.table, Turn::kWait, [&](auto& table) {
    if (!snapshot || !snapshot->settled()) return NoSuch("snapshot", order.snapshot);
    RETURN_IF_ERROR(CheckAdministrator(snapshot->table, request.principal, order.snapshot));
    if (table) return NameIsTaken("table", order.table);
    table = snapshot->table;
    table->id = {request.ticket.value};
    table->state = TableState::kCreating;
    table->origin = {.snapshot_name = order.snapshot, .snapshot = snapshot->id};
    table->unannounced = false;
    table->peer.reset();
    return absl::OkStatus();
  });
}

Task<absl::Status> Administrator::Obey(const Request& request, const order::Import& order) {
  CO_RETURN_IF_ERROR(ValidateName("snapshot", order.snapshot));
  CO_RETURN_IF_ERROR(Validate(order.contents.table.schema));
  CO_RETURN_IF_ERROR(ValidateAdministrators(order.contents.table.administrators));
  if (!order.contents.settled()) co_return absl::InvalidArgumentError("the snapshot to import names no manifest");
  co_return co_await Commit<SnapshotInfo>(request.ticket, order.snapshot, Turn::kWait, [&](auto& snapshot) {
    if (snapshot) return NameIsTaken("snapshot", order.snapshot);
    snapshot = order.contents;
    snapshot->id = {request.ticket.value};
    return absl::OkStatus();
  });
}

// Each pass takes one step, from what the lock cell then holds, so it is no matter which attempt took the one before.
template <typename Value>
Task<absl::Status> Administrator::Commit(Ticket ticket, std::string_view name, Turn turn,
                                         absl::FunctionRef<absl::Status(std::optional<Value>&)> decide) {
  for (bool committed_here = false;;) {
    CO_ASSIGN_OR_RETURN(client::Entry<Value> entry, co_await client::ReadEntry<Value>(client_.cell(), name));
    // "Absent" is too weak a condition for the write: the name could be used, freed and forgotten before it lands.
    if (entry.generation == 0) CO_RETURN_IF_ERROR(co_await registry_.Store(entry));
    CO_ASSIGN_OR_RETURN(const Ticket last, co_await registry_.LastTicket());
    if (ticket.value < client::kFirstUserTable.value || ticket > last) {
      co_return absl::InvalidArgumentError("the request's ticket was never given out; ask the master for one");
    }

    const std::optional<absl::Status> earlier = Recall(entry.receipts, ticket, last);
    const bool must_wait = earlier ? earlier->ok() : turn == Turn::kWait;
    if (must_wait && entry.value && !entry.value->settled()) {
      CO_RETURN_IF_ERROR(co_await settler_.Settle(entry));
      continue;
    }
    if (earlier) {
      if (!committed_here) Probe<"master.order-repeated">(env_);
      co_return *earlier;
    }

    const absl::Status outcome = decide(entry.value);
    if (!outcome.ok() && !client::IsPermanent(outcome)) co_return outcome;
    DropExpired(entry.receipts, last);
    Record(entry.receipts, ticket, outcome);
    CO_RETURN_IF_ERROR(co_await registry_.Store(entry));
    if (Nudged<"master.order-interrupted">()) co_return absl::UnavailableError("the master was interrupted");
    if (!outcome.ok()) co_return outcome;
    committed_here = true;
  }
}

// A write that timed out, or a deposed master's, may land at any time, hence the period.
Task<> Administrator::KeepTidy() {
  for (;; co_await untidy_.Raised(env_.Now() + 1min)) {
    untidy_.Lower();
    for (Backoff backoff(env_, 50ms, 2s); !(co_await Tidy()).ok();) co_await backoff.Pause();
  }
}

Task<absl::Status> Administrator::Tidy() {
  CO_ASSIGN_OR_RETURN(client::Directory directory, co_await client::ReadDirectory(client_.cell()));
  CO_ASSIGN_OR_RETURN(const Ticket last, co_await registry_.LastTicket());
  roll_.Doubt(directory);
  absl::Status trouble;
  Scope chores(env_);
  for (auto& table : directory.tables) chores.Spawn(TidyEntry(std::move(table), last, trouble));
  for (auto& snapshot : directory.snapshots) chores.Spawn(TidyEntry(std::move(snapshot), last, trouble));
  co_await chores.Join();
  co_return trouble;
}

template <typename Value>
Task<> Administrator::TidyEntry(client::Entry<Value> entry, Ticket last, absl::Status& trouble) {
  if (!entry.value || entry.value->settled()) co_return trouble.Update(co_await registry_.RemoveIfSpent(entry, last));
  Probe<"master.order-rolled-forward">(env_);
  trouble.Update(co_await settler_.Settle(entry));
  untidy_.Raise();  // It may need another step.
}

}  // namespace tabletop::master
