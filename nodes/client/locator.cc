#include "nodes/client/locator.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/client/messages.h"
#include "nodes/client/paths.h"

namespace tabletop::client {
namespace {

// The index's rows that describe `table`, from the tablet that holds `spot` onwards.
KeyRange IndexRangeAt(TableId table, Spot spot) {
  KeyRange keys = IndexRangeFrom(table, spot.key);
  if (spot.before) keys.start = IndexKey(table, spot.key);
  return keys;
}

absl::Status Unserved(const Descriptor& tablet) {
  return absl::UnavailableError(
      fmt::format("{} have no server{}{}", tablet.Name(), tablet.trouble.empty() ? "" : ": ", tablet.trouble));
}

}  // namespace

const Locator::Entry* Locator::Table::Find(Spot spot) const {
  const auto floor = spot.FloorIn(by_start);
  return floor != by_start.end() && spot.In(floor->second.range) ? &floor->second : nullptr;
}

void Locator::Table::Learn(const Descriptor& tablet) {
  const KeyRange& range = tablet.range;
  if (const Entry* first = Find({range.start})) by_start.erase(by_start.find(first->range.start));
  by_start.erase(by_start.lower_bound(range.start),
                 range.end.empty() ? by_start.end() : by_start.lower_bound(range.end));
  if (tablet.claimed) by_start.emplace(range.start, Entry{range, {id, tablet.owner.address}});
}

Locator::Locator(rpc::Endpoint& endpoint, lock::Client& cell, const Settings& settings)
    : endpoint_(endpoint), cell_(cell), settings_(settings) {
  tables_.emplace(kRootName, Table{kRootTable});
  tables_.emplace(kMetadataName, Table{kMetadataTable});
}

const Locator::Entry* Locator::Find(std::string_view table, Spot spot) const {
  const auto known = tables_.find(table);
  return known == tables_.end() ? nullptr : known->second.Find(spot);
}

const Locator::Route* Locator::Cached(std::string_view table, Spot spot) const {
  const Entry* entry = Find(table, spot);
  return entry == nullptr ? nullptr : &entry->route;
}

void Locator::Forget(std::string_view table, Spot spot, Address server) {
  const Entry* entry = Find(table, spot);
  if (entry == nullptr || entry->route.server != server) return;
  auto& entries = tables_.find(table)->second.by_start;
  entries.erase(entries.find(entry->range.start));
}

void Locator::ForgetTable(std::string_view table, TableId id) {
  const auto known = tables_.find(table);
  if (known == tables_.end() || known->second.id != id || LevelOf(id) != Level::kUser) return;
  Probe<"client.cached-table-dropped">(env());
  tables_.erase(known);
}

Task<absl::StatusOr<Locator::Route>> Locator::Locate(std::string_view table, Spot spot, Duration timeout) {
  CO_ASSIGN_OR_RETURN(const Entry entry, co_await LocateEntry(table, spot, timeout));
  co_return entry.route;
}

Task<absl::StatusOr<Locator::Entry>> Locator::LocateEntry(std::string_view table, Spot spot, Duration timeout) {
  for (;;) {
    CO_ASSIGN_OR_RETURN(const TableId id, co_await FindTable(table));
    if (const Entry* entry = Find(table, spot)) co_return *entry;
    bool shared = false;
    CO_ASSIGN_OR_RETURN(const auto tablets,
                        co_await (id == kRootTable ? LookUpRoot() : LookUp(table, id, spot, timeout, shared)));
    const auto tablet = std::ranges::find_if(*tablets, [&](const Descriptor& found) { return spot.In(found.range); });
    if (tablet != tablets->end()) {
      if (!tablet->claimed) co_return Unserved(*tablet);
      co_return Entry{tablet->range, {id, tablet->owner.address}};
    }
    if (shared) continue;  // That lookup was for another tablet.

    // No row describes the spot. So it is with a table that has been dropped, and for a moment in a split.
    if (LevelOf(id) == Level::kUser) {
      const absl::StatusOr<TableId> now = co_await WithTimeout(env(), timeout, AskForTable(table));
      if (absl::IsNotFound(now.status())) co_return now.status();
      if (now.ok() && *now != id) continue;
    }
    Probe<"client.row-in-unfinished-split">(env());
    co_return absl::UnavailableError(fmt::format("a tablet of {} is still being split or created", Quote(table)));
  }
}

Task<absl::StatusOr<TableId>> Locator::FindTable(std::string_view name) {
  if (const auto known = tables_.find(name); known != tables_.end()) co_return known->second.id;
  // The root's location is fetched beside the table's id, and not after it.
  if (Find(kRootName, {}) == nullptr) lookups_.Join(std::string(kRootName), ReadRoot());
  co_return co_await AskForTable(name);
}

// A read that began before this call may have missed a creation that ended before it, so that one's NOT_FOUND is
// confirmed. An id that is out of date does no harm, for servers refuse it.
Task<absl::StatusOr<TableId>> Locator::AskForTable(std::string_view name) {
  const std::string key(name);
  if (table_reads_.running(key)) {
    absl::StatusOr<TableId> id = co_await table_reads_.Await(key, ReadTableId(key));
    if (!absl::IsNotFound(id.status())) co_return id;
  }
  co_return co_await table_reads_.Await(key, ReadTableId(key));
}

Task<absl::StatusOr<TableId>> Locator::ReadTableId(std::string name) {
  const absl::StatusOr<TableInfo> table = co_await ReadTable(cell_, name);
  if (!table.ok() && !absl::IsNotFound(table.status())) co_return table.status();
  const auto known = tables_.find(name);
  if (known != tables_.end() && !(table.ok() && table->id == known->second.id)) ForgetTable(name, known->second.id);
  CO_RETURN_IF_ERROR(table.status());
  tables_.try_emplace(name, Table{table->id});
  co_return table->id;
}

Task<Locator::Found> Locator::LookUpRoot() { return lookups_.Await(std::string(kRootName), ReadRoot()); }

// Spots share a lookup if they lie in one gap of the cache, and one tablet of the index describes them: they then
// stand or fall together. Each lookup that ends divides its gap, so a crowd of calls spreads out in a few rounds.
Task<Locator::Found> Locator::LookUp(std::string_view table, TableId id, Spot spot, Duration timeout, bool& shared) {
  const std::string_view index = IndexOf(LevelOf(id));
  KeyRange keys = IndexRangeAt(id, spot);
  const bool cold = Find(index, {keys.start}) == nullptr;
  CO_ASSIGN_OR_RETURN(const Entry describer, co_await LocateEntry(index, {keys.start}, timeout));

  std::string gap = IndexRangeFrom(id, "").start;
  if (const auto known = tables_.find(table); known != tables_.end()) {
    const auto floor = spot.FloorIn(known->second.by_start);
    if (floor != known->second.by_start.end()) gap = IndexKey(id, floor->second.range.end);
  }
  gap = std::max(gap, describer.range.start);
  shared = lookups_.running(gap);
  if (shared) Probe<"client.lookup-shared">(env());

  // The row that is wanted may be the first of the index's next tablet. A cold lookup has no round trip to spare.
  std::string read_ahead = cold && keys.Contains(describer.range.end) ? describer.range.end : "";
  co_return co_await lookups_.Await(gap,
                                    ReadIndex(std::string(table), id, std::move(keys), std::move(read_ahead), timeout));
}

Task<Locator::Found> Locator::ReadRoot() {
  const absl::StatusOr<lock::Node> file = co_await cell_.Read(kRootFile);
  if (absl::IsNotFound(file.status())) co_return absl::UnavailableError("no master has started this cluster yet");
  CO_RETURN_IF_ERROR(file.status());
  CO_ASSIGN_OR_RETURN(Descriptor root, DecodeDescriptor(file->contents));
  co_return Learn(kRootName, {std::move(root)});
}

Task<Locator::Found> Locator::ReadIndex(std::string table, TableId id, KeyRange keys, std::string read_ahead,
                                        Duration timeout) {
  const std::string_view index = IndexOf(LevelOf(id));
  absl::StatusOr<Page> ahead;
  Scope reading_ahead(env());
  if (!read_ahead.empty()) reading_ahead.Spawn(Into(ahead, ReadPage(index, {read_ahead, keys.end}, timeout)));
  CO_ASSIGN_OR_RETURN(Page page, co_await ReadPage(index, keys, timeout));
  while (page.tablets.empty() && page.resume) {
    if (*page.resume == read_ahead) {
      co_await reading_ahead.Join();
      CO_ASSIGN_OR_RETURN(page, ahead);
    } else {
      CO_ASSIGN_OR_RETURN(page, co_await ReadPage(index, {*page.resume, keys.end}, timeout));
    }
  }
  co_return Learn(table, std::move(page.tablets));
}

Task<absl::StatusOr<Locator::Page>> Locator::ReadPage(std::string_view index, KeyRange keys, Duration timeout) {
  CO_ASSIGN_OR_RETURN(const Route route, co_await Locate(index, {keys.start}, timeout));
  const filters::ColumnRange not_retired{std::string(kTabletFamily), ByteRange::Only(std::string(kDescriptorColumn))};
  const ScanRequest request{.table = route.table,
                            .ranges = {keys},
                            .options = {.filter = Filter{not_retired}},
                            .row_limit = static_cast<uint64_t>(settings_.location_prefetch)};
  absl::StatusOr<ScanRequest::Reply> batch = co_await endpoint_.Call(route.server, request, timeout);
  if (!batch.ok()) {
    Forget(index, {keys.start}, route.server);
    co_return absl::UnavailableError(fmt::format("reading {}: {}", index, MessageOf(batch.status())));
  }
  Page page{.resume = std::move(batch->resume)};
  for (const Row& row : batch->rows) {
    CO_ASSIGN_OR_RETURN(page.tablets.emplace_back(), DecodeDescriptor(row));
  }
  co_return page;
}

Locator::Found Locator::Learn(std::string_view table, std::vector<Descriptor> tablets) {
  const auto known = tables_.find(table);
  for (const Descriptor& tablet : tablets) {
    if (known != tables_.end() && known->second.id == tablet.table) known->second.Learn(tablet);
  }
  return std::make_shared<const std::vector<Descriptor>>(std::move(tablets));
}

}  // namespace tabletop::client
