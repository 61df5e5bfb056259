#include "nodes/client/catalog.h"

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

Task<absl::StatusOr<Descriptor>> Catalog::Reread(const Descriptor& tablet) {
  if (tablet.table == kRootTable) {
    CO_ASSIGN_OR_RETURN(const lock::Node file, co_await client_.cell().Read(kRootFile));
    co_return DecodeDescriptor(file.contents);
  }
  CO_ASSIGN_OR_RETURN(const Row row,
                      co_await client_.ReadRow(IndexOf(LevelOf(tablet.table)), IndexKey(tablet.table, tablet.range.end),
                                               {}, Deadline()));
  co_return DecodeDescriptor(row);
}

Task<absl::Status> Catalog::ForEach(Level level, std::function<void(Descriptor)> visit) {
  if (level == Level::kRoot) {
    CO_ASSIGN_OR_RETURN(Descriptor root, co_await Reread({.table = kRootTable}));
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

Task<> Catalog::Insert(const Descriptor& tablet) {
  TT_CHECK(tablet.version == 1);
  co_await Swap(tablet);
}

Task<absl::Status> Catalog::Update(Descriptor& tablet) {
  ++tablet.version;
  const Descriptor stored = co_await Swap(tablet);
  if (stored.version != tablet.version || Encode(stored) != Encode(tablet)) {
    co_return absl::AbortedError("someone else has changed the descriptor of " + tablet.Name());
  }
  client_.env().Emit(DescriptorStored{tablet.id, tablet.version, tablet.epoch});
  co_return absl::OkStatus();
}

// A row is never removed and keeps its key through splits, so a late copy of the insert finds it there.
Task<absl::Status> Catalog::FinishSplit(Descriptor& tablet) {
  co_await Insert(tablet.LeftHalf());
  tablet.split_off.reset();
  co_return co_await Update(tablet);
}

// A try whose outcome is unknown may land later, but only on the version that every other try also expects.
Task<Descriptor> Catalog::Swap(const Descriptor& tablet) {
  for (Backoff backoff(client_.env(), 5ms, 200ms);; co_await backoff.Pause()) {
    auto stored = co_await (tablet.table == kRootTable ? TrySwapRoot(tablet) : TrySwapRow(tablet));
    if (stored.ok()) co_return *std::move(stored);
    Probe<"catalog.swap-retried">(client_.env());
  }
}

Task<absl::StatusOr<Descriptor>> Catalog::TrySwapRoot(const Descriptor& tablet) {
  const absl::StatusOr<lock::Node> file = co_await client_.cell().Read(kRootFile);
  if (file.ok()) {
    CO_ASSIGN_OR_RETURN(Descriptor stored, DecodeDescriptor(file->contents));
    if (stored.version + 1 != tablet.version) co_return stored;
  } else if (!absl::IsNotFound(file.status())) {
    co_return file.status();
  }
  const uint64_t generation = file.ok() ? file->generation : 0;
  CO_RETURN_IF_ERROR((co_await client_.cell().Write(kRootFile, EncodeDescriptor(tablet), generation)).status());
  co_return tablet;
}

Task<absl::StatusOr<Descriptor>> Catalog::TrySwapRow(const Descriptor& tablet) {
  RowChange change{.row = IndexKey(tablet.table, tablet.range.end),
                   .condition = Condition{std::string(kTabletFamily), std::string(kVersionColumn)},
                   .mutations = {IndexCell(kDescriptorColumn, EncodeDescriptor(tablet)),
                                 IndexCell(kVersionColumn, std::to_string(tablet.version))}};
  if (tablet.version > 1) change.condition->equals = std::to_string(tablet.version - 1);
  CO_ASSIGN_OR_RETURN(const ChangeResult result,
                      co_await client_.MutateAnyTable(IndexOf(LevelOf(tablet.table)), std::move(change), Deadline()));
  if (result.matched) co_return tablet;
  co_return co_await Reread(tablet);
}

}  // namespace tabletop::client
