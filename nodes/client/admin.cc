#include "nodes/client/admin.h"

#include "engine/runtime/backoff.h"
#include "engine/runtime/scope.h"
#include "nodes/client/directory.h"

namespace tabletop::client {
namespace {

// Repeats a read of the lock cell until it has an answer.
template <typename Read>
auto Insist(Env& env, Time deadline, Read read) -> decltype(read()) {
  absl::Status obstacle;
  for (Backoff backoff(env, 10ms, 200ms); env.Now() < deadline; co_await backoff.Pause(deadline)) {
    auto result = co_await WithDeadline(env, deadline, read());
    if (result.ok() || IsPermanent(result.status())) co_return result;
    if (env.Now() < deadline || obstacle.ok()) obstacle = result.status();
  }
  co_return GiveUp(obstacle, /*ever_sent=*/false);
}

}  // namespace

Task<absl::Status> Admin::CreateTable(std::string name, TableSpec spec, Time deadline) {
  return Submit(order::Create{std::move(name), std::move(spec)}, deadline);
}

Task<absl::Status> Admin::AlterTable(std::string name, std::vector<Alteration> alterations, Time deadline) {
  return Submit(order::Alter{std::move(name), std::move(alterations)}, deadline);
}

Task<absl::Status> Admin::DropTable(std::string name, Time deadline) {
  return Submit(order::Drop{std::move(name)}, deadline);
}

Task<absl::Status> Admin::Compact(std::string name, Time deadline) {
  return Submit(order::Compact{std::move(name)}, deadline);
}

Task<absl::Status> Admin::TakeSnapshot(std::string table, std::string snapshot, Time deadline) {
  return Submit(order::TakeSnapshot{std::move(table), std::move(snapshot)}, deadline);
}

Task<absl::Status> Admin::DeleteSnapshot(std::string snapshot, Time deadline) {
  return Submit(order::DeleteSnapshot{std::move(snapshot)}, deadline);
}

Task<absl::Status> Admin::Restore(std::string snapshot, std::string table, Time deadline) {
  return Submit(order::Restore{std::move(snapshot), std::move(table)}, deadline);
}

Task<absl::Status> Admin::Import(std::string snapshot, SnapshotInfo contents, Time deadline) {
  return Submit(order::Import{std::move(snapshot), std::move(contents)}, deadline);
}

Task<absl::Status> Admin::Submit(AdminOrder order, Time deadline) {
  const auto issued = co_await client_.CallMaster(TicketRequest{}, deadline);
  if (!issued.ok()) co_return absl::UnavailableError(issued.status().message());  // The order itself was never sent.

  const AdminRequest request{issued->ticket, client_.principal(), std::move(order)};
  CO_ASSIGN_OR_RETURN(const AdminRequest::Reply reply, co_await client_.CallMaster(request, deadline));
  if (!reply.forgotten) co_return absl::OkStatus();
  co_return absl::UnknownError("outcome unknown: the master no longer remembers requests as old as this one");
}

Task<absl::StatusOr<std::vector<std::string>>> Admin::ListTables(Time deadline) {
  CO_ASSIGN_OR_RETURN(const Directory directory,
                      co_await Insist(client_.env(), deadline, [&] { return ReadDirectory(client_.cell()); }));
  std::vector<std::string> names;
  for (const Entry<TableInfo>& table : directory.tables) {
    if (table.value && table.value->state == TableState::kReady) names.push_back(table.name);
  }
  co_return names;
}

Task<absl::StatusOr<TableInfo>> Admin::DescribeTable(std::string name, Time deadline) {
  co_return co_await Insist(client_.env(), deadline, [&] { return ReadTable(client_.cell(), name); });
}

Task<absl::StatusOr<std::map<std::string, SnapshotInfo>>> Admin::ListSnapshots(Time deadline) {
  CO_ASSIGN_OR_RETURN(Directory directory,
                      co_await Insist(client_.env(), deadline, [&] { return ReadDirectory(client_.cell()); }));
  std::map<std::string, SnapshotInfo> snapshots;
  for (Entry<SnapshotInfo>& snapshot : directory.snapshots) {
    if (snapshot.value && snapshot.value->settled()) snapshots[snapshot.name] = *std::move(snapshot.value);
  }
  co_return snapshots;
}

}  // namespace tabletop::client
