#include "nodes/client/catalog.h"

#include <absl/strings/numbers.h>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"

namespace tabletop::client {
namespace {

// Follows a scan of descriptors, and says whether each table's ranges meet end to start.
class Tiling {
 public:
  void Add(const Descriptor& tablet) {
    const bool continues = !reached_.empty();
    const bool meets = tablet.range.start == reached_ || (tablet.split_off && tablet.split_off->start == reached_);
    if (!meets || continues != (tablet.table == table_)) gap_ = true;
    table_ = tablet.table;
    reached_ = tablet.range.end;
  }
  bool whole() const { return !gap_ && reached_.empty(); }

 private:
  TableId table_;
  std::string reached_;
  bool gap_ = false;
};

SetCell IndexCell(std::string_view column, std::string value) {
  return {std::string(kTabletFamily), std::string(column), 0, std::move(value)};
}

}  // namespace

Time Catalog::Deadline() const { return client_.env().Now() + 2s + 4 * client_.settings().request_timeout; }

Task<absl::StatusOr<Descriptor>> Catalog::Read(TableId table, std::string end) {
  if (table == kRootTable) {
    CO_ASSIGN_OR_RETURN(const lock::Node file, co_await client_.cell().Read(kRootFile));
    co_return DecodeDescriptor(file.contents);
  }
  CO_ASSIGN_OR_RETURN(const Contents row, co_await ReadContents(table, end));
  if (row.descriptor.empty()) co_return absl::NotFoundError("no tablet ends at " + Quote(end));
  co_return DecodeDescriptor(row.descriptor);
}

Task<absl::StatusOr<uint64_t>> Catalog::FirstVersionAt(TableId table, std::string end) {
  CO_ASSIGN_OR_RETURN(const Contents row, co_await ReadContents(table, end));
  if (row.version > 0) Probe<"catalog.retired-row-reused">(client_.env());
  co_return row.version + 1;
}

Task<absl::StatusOr<Catalog::Contents>> Catalog::ReadContents(TableId table, const std::string& end) {
  CO_ASSIGN_OR_RETURN(const Row row,
                      co_await client_.ReadRow(IndexOf(LevelOf(table)), IndexKey(table, end), {}, Deadline()));
  Contents contents;
  if (const Cell* cell = row.Find(kTabletFamily, kDescriptorColumn)) contents.descriptor = cell->value;
  const Cell* version = row.Find(kTabletFamily, kVersionColumn);
  if (version != nullptr && !absl::SimpleAtoi(version->value, &contents.version)) {
    co_return absl::DataLossError("the version of row " + Quote(row.key) + " is no number");
  }
  co_return contents;
}

Task<absl::Status> Catalog::ForEach(Level level, std::function<void(Descriptor)> visit) {
  if (level == Level::kRoot) {
    CO_ASSIGN_OR_RETURN(Descriptor root, co_await Read(kRootTable, ""));
    visit(std::move(root));
    co_return absl::OkStatus();
  }
  Tiling tiling;
  for (Scanner scanner(client_, std::string(IndexOf(level)), {}); !scanner.done();) {
    CO_ASSIGN_OR_RETURN(const std::vector<Row> rows, co_await scanner.Next(Deadline()));
    for (const Row& row : rows) {
      if (IsRetired(row)) continue;
      CO_ASSIGN_OR_RETURN(Descriptor tablet, DecodeDescriptor(row));
      tiling.Add(tablet);
      visit(std::move(tablet));
    }
  }
  if (tiling.whole()) co_return absl::OkStatus();
  Probe<"catalog.scan-found-gap">(client_.env());
  co_return absl::AbortedError("the tablets that the scan saw do not tile their tables");
}

Task<bool> Catalog::Insert(const Descriptor& tablet) {
  TT_CHECK(tablet.version == 1);
  return Store(tablet);
}

Task<absl::Status> Catalog::Update(Descriptor& tablet) {
  ++tablet.version;
  if (!co_await Store(tablet)) {
    co_return absl::AbortedError("someone else has changed the descriptor of " + tablet.Name());
  }
  client_.env().Emit(DescriptorStored{tablet.id, tablet.version, tablet.epoch});
  co_return absl::OkStatus();
}

// Only the tablet that has a key inside its range can put a row there, so if the first step fails, it has been done.
Task<absl::Status> Catalog::FinishSplit(Descriptor& tablet) {
  co_await Store(tablet.LeftHalf());
  tablet.split_off.reset();
  co_return co_await Update(tablet);
}

Task<bool> Catalog::Retire(TableId table, RowVersion row) {
  TT_CHECK(table != kRootTable);
  co_return co_await Swap(table, row.end, {.version = row.version + 1});
}

Task<bool> Catalog::Store(const Descriptor& tablet) {
  return Swap(tablet.table, tablet.range.end, {tablet.version, EncodeDescriptor(tablet)});
}

// A try whose outcome is unknown may land later, but only on the version that every other try also expects.
Task<bool> Catalog::Swap(TableId table, const std::string& end, Contents next) {
  for (Backoff backoff(client_.env(), 5ms, 200ms);; co_await backoff.Pause()) {
    const absl::StatusOr<bool> held = co_await (table == kRootTable ? TrySwapRoot(next) : TrySwapRow(table, end, next));
    if (held.ok()) co_return *held;
    Probe<"catalog.swap-retried">(client_.env());
  }
}

Task<absl::StatusOr<bool>> Catalog::TrySwapRoot(const Contents& next) {
  const absl::StatusOr<lock::Node> file = co_await client_.cell().Read(kRootFile);
  if (file.ok()) {
    CO_ASSIGN_OR_RETURN(const Descriptor stored, DecodeDescriptor(file->contents));
    if (stored.version + 1 != next.version) co_return file->contents == next.descriptor;
  } else if (!absl::IsNotFound(file.status())) {
    co_return file.status();
  }
  const uint64_t generation = file.ok() ? file->generation : 0;
  CO_RETURN_IF_ERROR((co_await client_.cell().Write(kRootFile, next.descriptor, generation)).status());
  co_return true;
}

Task<absl::StatusOr<bool>> Catalog::TrySwapRow(TableId table, const std::string& end, const Contents& next) {
  RowChange change{.row = IndexKey(table, end),
                   .condition = Condition{std::string(kTabletFamily), std::string(kVersionColumn)},
                   .mutations = {IndexCell(kVersionColumn, std::to_string(next.version))}};
  if (next.version > 1) change.condition->equals = std::to_string(next.version - 1);
  if (next.descriptor.empty()) {
    change.mutations.emplace_back(DeleteCells{std::string(kTabletFamily), std::string(kDescriptorColumn)});
  } else {
    change.mutations.emplace_back(IndexCell(kDescriptorColumn, next.descriptor));
  }
  CO_ASSIGN_OR_RETURN(const ChangeResult result,
                      co_await client_.MutateAnyTable(IndexOf(LevelOf(table)), std::move(change), Deadline()));
  if (result.matched) co_return true;
  CO_ASSIGN_OR_RETURN(const Contents stored, co_await ReadContents(table, end));
  co_return stored == next;
}

}  // namespace tabletop::client
