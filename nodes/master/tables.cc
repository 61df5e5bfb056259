#include "nodes/master/tables.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"

namespace tabletop::master {
namespace {

using client::TableInfo;

absl::StatusOr<TableInfo> PlanTable(client::CreateTableRequest& request) {
  RETURN_IF_ERROR(client::ValidateTableName(request.name));
  TableInfo table{.schema = {std::move(request.families)},
                  .creation = request.creation,
                  .initial_splits = std::move(request.splits)};
  FamilyId last;
  for (Family& family : table.schema.families) family.id = last = last.Next();
  RETURN_IF_ERROR(Validate(table.schema));

  std::vector<std::string>& splits = table.initial_splits;
  for (const std::string& key : splits) RETURN_IF_ERROR(ValidateRowKey(key));
  std::ranges::sort(splits);
  splits.erase(std::unique(splits.begin(), splits.end()), splits.end());
  if (constexpr ByteCount kLimit = lock::kMaxContentsSize - kKiB; Encode(table).size() > kLimit) {
    return absl::InvalidArgumentError(
        fmt::format("a new table's families and split keys may take {} in all", FormatBytes(kLimit)));
  }
  return table;
}

}  // namespace

Task<absl::StatusOr<Tables>> ListTables(lock::Client& cell) {
  CO_ASSIGN_OR_RETURN(const lock::Listing listing, co_await cell.List(client::kTableFiles));
  Tables tables;
  for (const lock::Listing::Entry& entry : listing.entries) {
    CO_ASSIGN_OR_RETURN(tables[entry.name], Decode<TableInfo>(entry.contents));
  }
  co_return tables;
}

TableMaker::TableMaker(rpc::Endpoint& endpoint, client::Client& client, std::function<void()> on_new_tablets)
    : env_(endpoint.env()),
      cell_(client.cell()),
      catalog_(client),
      on_new_tablets_(std::move(on_new_tablets)),
      service_(endpoint) {
  scope_.Spawn(CreateSystemTables());
  scope_.Spawn(FinishTables());
  service_.Serve(this, &TableMaker::OnCreate);
}

// Every master does this. For all but a cluster's first, the rows are there already.
Task<> TableMaker::CreateSystemTables() {
  co_await AddTablet(Fresh(client::kRootTable, client::kRootName, {}));
  on_new_tablets_();
  co_await AddTablet(Fresh(client::kMetadataTable, client::kMetadataName, {}));
  on_new_tablets_();
}

// Finishes tables whose creators have gone away. A creation that timed out may land at any time, hence the period.
Task<> TableMaker::FinishTables() {
  for (;; co_await unfinished_.Raised(env_.Now() + 1min)) {
    unfinished_.Lower();
    while (!(co_await FinishUnready()).ok()) co_await env_.Sleep(200ms);
  }
}

Task<absl::Status> TableMaker::FinishUnready() {
  const Semaphore::Permit turn = co_await turn_.Acquire();
  CO_ASSIGN_OR_RETURN(const Tables tables, co_await ListTables(cell_));
  for (const auto& [name, table] : tables) {
    if (table.state != client::TableState::kReady) CO_RETURN_IF_ERROR(co_await Finish(name));
  }
  co_return absl::OkStatus();
}

Task<absl::StatusOr<Empty>> TableMaker::OnCreate(client::CreateTableRequest request) {
  CO_ASSIGN_OR_RETURN(TableInfo table, PlanTable(request));
  const std::string path = client::TableFile(request.name);
  const Semaphore::Permit turn = co_await turn_.Acquire();
  unfinished_.Raise();

  if (const absl::StatusOr<lock::Node> file = co_await cell_.Read(path); absl::IsNotFound(file.status())) {
    CO_ASSIGN_OR_RETURN(table.id, co_await NextTableId());
    CO_RETURN_IF_ERROR((co_await cell_.Write(path, Encode(table), 0)).status());
  } else {
    CO_RETURN_IF_ERROR(file.status());
    CO_ASSIGN_OR_RETURN(table, Decode<TableInfo>(file->contents));
    if (table.creation != request.creation) {
      co_return absl::AlreadyExistsError(fmt::format("there is a table {} already", Quote(request.name)));
    }
  }
  CO_RETURN_IF_ERROR(co_await Finish(request.name));
  co_return Empty{};
}

Task<absl::StatusOr<TableId>> TableMaker::NextTableId() {
  const absl::StatusOr<lock::Node> counter = co_await cell_.Read(client::kTableCounter);
  TableId id = client::kFirstUserTable;
  if (!absl::IsNotFound(counter.status())) {
    CO_RETURN_IF_ERROR(counter.status());
    if (!absl::SimpleAtoi(counter->contents, &id.value))
      co_return absl::DataLossError("the table counter is no number");
    id = id.Next();
  }
  const uint64_t generation = counter.ok() ? counter->generation : 0;
  CO_RETURN_IF_ERROR((co_await cell_.Write(client::kTableCounter, std::to_string(id.value), generation)).status());
  co_return id;
}

Task<absl::Status> TableMaker::Finish(const std::string& name) {
  constexpr size_t kInsertsAtOnce = 64;
  CO_ASSIGN_OR_RETURN(const lock::Node file, co_await cell_.Read(client::TableFile(name)));
  CO_ASSIGN_OR_RETURN(TableInfo table, Decode<TableInfo>(file.contents));
  if (table.state == client::TableState::kReady) co_return absl::OkStatus();

  std::vector<std::string> ends = std::exchange(table.initial_splits, {});
  ends.emplace_back();
  Scope inserts(env_);
  for (std::string start; const std::string& end : ends) {
    co_await inserts.Join(kInsertsAtOnce - 1);
    inserts.Spawn(AddTablet(Fresh(table.id, name, {std::exchange(start, end), end})));
  }
  co_await inserts.Join();
  on_new_tablets_();

  table.state = client::TableState::kReady;
  CO_RETURN_IF_ERROR((co_await cell_.Write(client::TableFile(name), Encode(table), file.generation)).status());
  env_.Emit(client::TableCreated{table.id, name});
  co_return absl::OkStatus();
}

Task<> TableMaker::AddTablet(client::Descriptor tablet) { co_await catalog_.Insert(tablet); }

client::Descriptor TableMaker::Fresh(TableId table, std::string_view name, KeyRange range) {
  return client::Descriptor::Fresh(table, name, {env_.random().Next()}, std::move(range));
}

}  // namespace tabletop::master
