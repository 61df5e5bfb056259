#include "nodes/client/locator.h"

#include <fmt/core.h>

#include "engine/runtime/seam.h"
#include "nodes/client/messages.h"
#include "nodes/client/paths.h"

namespace tabletop::client {

const Locator::Entry* Locator::Table::Find(std::string_view row) const {
  const auto after = by_start.upper_bound(row);
  if (after == by_start.begin()) return nullptr;
  const Entry& entry = std::prev(after)->second;
  return entry.range.Contains(row) ? &entry : nullptr;
}

void Locator::Table::Learn(const Descriptor& tablet) {
  const KeyRange& range = tablet.range;
  if (const Entry* first = Find(range.start)) by_start.erase(by_start.find(first->range.start));
  by_start.erase(by_start.lower_bound(range.start),
                 range.end.empty() ? by_start.end() : by_start.lower_bound(range.end));
  if (tablet.claimed) by_start.emplace(range.start, Entry{range, {id, tablet.owner.address}});
}

Locator::Locator(rpc::Endpoint& endpoint, lock::Client& cell, const Settings& settings)
    : endpoint_(endpoint), cell_(cell), settings_(settings) {
  tables_.emplace(kRootName, Table{kRootTable});
  tables_.emplace(kMetadataName, Table{kMetadataTable});
}

const Locator::Route* Locator::Cached(std::string_view table, std::string_view row) const {
  const auto known = tables_.find(table);
  const Entry* entry = known == tables_.end() ? nullptr : known->second.Find(row);
  return entry == nullptr ? nullptr : &entry->route;
}

void Locator::Forget(std::string_view table, std::string_view row, Address server) {
  const auto known = tables_.find(table);
  if (known == tables_.end()) return;
  auto& entries = known->second.by_start;
  const Entry* entry = known->second.Find(row);
  if (entry != nullptr && entry->route.server == server) entries.erase(entries.find(entry->range.start));
}

Task<absl::StatusOr<Locator::Route>> Locator::Locate(std::string_view table, std::string_view row, Duration timeout) {
  if (const Route* route = Cached(table, row)) co_return *route;
  CO_ASSIGN_OR_RETURN(Table* const known, co_await FindTable(table));
  CO_ASSIGN_OR_RETURN(const std::vector<Descriptor> tablets,
                      co_await (known->id == kRootTable ? ReadRoot() : ReadIndex(known->id, row, timeout)));
  for (const Descriptor& tablet : tablets) known->Learn(tablet);
  if (const Entry* entry = known->Find(row)) co_return entry->route;

  if (tablets.empty() || !tablets.front().range.Contains(row)) {
    Probe<"client.row-in-unfinished-split">(endpoint_.env());
    co_return absl::UnavailableError(fmt::format("a tablet of {} is still being split or created", Quote(table)));
  }
  const Descriptor& tablet = tablets.front();
  co_return absl::UnavailableError(
      fmt::format("{} have no server{}{}", tablet.Name(), tablet.trouble.empty() ? "" : ": ", tablet.trouble));
}

Task<absl::StatusOr<Locator::Table*>> Locator::FindTable(std::string_view name) {
  if (const auto known = tables_.find(name); known != tables_.end()) co_return &known->second;
  CO_RETURN_IF_ERROR(ValidateTableName(name));
  const absl::StatusOr<lock::Node> file = co_await cell_.Read(TableFile(name));
  if (absl::IsNotFound(file.status())) co_return absl::NotFoundError(fmt::format("there is no table {}", Quote(name)));
  CO_RETURN_IF_ERROR(file.status());
  CO_ASSIGN_OR_RETURN(const TableInfo info, Decode<TableInfo>(file->contents));
  co_return &tables_.emplace(name, Table{info.id}).first->second;
}

Task<absl::StatusOr<std::vector<Descriptor>>> Locator::ReadRoot() {
  const absl::StatusOr<lock::Node> file = co_await cell_.Read(kRootFile);
  if (absl::IsNotFound(file.status())) co_return absl::UnavailableError("no master has started this cluster yet");
  CO_RETURN_IF_ERROR(file.status());
  CO_ASSIGN_OR_RETURN(Descriptor root, DecodeDescriptor(file->contents));
  co_return std::vector{std::move(root)};
}

// The first row of the index past `row`'s key describes its tablet. That may be in the index's next tablet.
Task<absl::StatusOr<std::vector<Descriptor>>> Locator::ReadIndex(TableId table, std::string_view row,
                                                                 Duration timeout) {
  const std::string_view index = IndexOf(LevelOf(table));
  ScanRequest request{.range = IndexRangeFrom(table, row),
                      .row_limit = static_cast<uint64_t>(settings_.location_prefetch)};
  std::vector<Descriptor> tablets;
  while (tablets.empty()) {
    CO_ASSIGN_OR_RETURN(const Route route, co_await Locate(index, request.range.start, timeout));
    request.table = route.table;
    auto batch = co_await endpoint_.Call(route.server, request, timeout);
    if (!batch.ok()) {
      Forget(index, request.range.start, route.server);
      co_return absl::UnavailableError(fmt::format("reading {}: {}", index, MessageOf(batch.status())));
    }
    for (const Row& found : batch->rows) {
      CO_ASSIGN_OR_RETURN(tablets.emplace_back(), DecodeDescriptor(found));
    }
    if (!batch->resume) break;
    request.range.start = *std::move(batch->resume);
  }
  co_return tablets;
}

}  // namespace tabletop::client
