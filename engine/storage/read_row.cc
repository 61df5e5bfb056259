#include "engine/storage/read_row.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/runtime/overloaded.h"
#include "engine/storage/row_reader.h"

namespace tabletop::storage {
namespace {

absl::Status NotInTablet() { return absl::OutOfRangeError("the row is outside this tablet's range"); }

absl::Status RowTooLarge(std::string_view cure) {
  return absl::FailedPreconditionError(
      fmt::format("more than {} of the row would be read at once; {}", FormatBytes(kMaxRowSize), cure));
}

// Part of a column: from a place in it down to the first cell that is no newer than `oldest`.
struct Need {
  Place from;
  Timestamp oldest = kNewest;

  auto operator<=>(const Need&) const = default;
};

using Needs = absl::InlinedVector<Need, 4>;

// Ascending.
Needs NeedsOf(const RowChange& change, const Schema& schema) {
  Needs needs;
  const auto need = [&](const auto& named, Timestamp oldest, Timestamp newest = kNewest) {
    needs.push_back({{schema.Find(named.family)->id, named.qualifier, newest}, oldest});
  };
  const auto modifies = [](const Mutation& mutation) {
    return std::holds_alternative<Increment>(mutation) || std::holds_alternative<Append>(mutation);
  };
  if (change.condition) need(*change.condition, kNewest);
  for (const std::vector<Mutation>* list : {&change.mutations, &change.otherwise}) {
    const bool wants_newest = std::ranges::any_of(*list, modifies);
    const Overloaded note{[&](const Increment& increment) { need(increment, kNewest); },
                          [&](const Append& append) { need(append, kNewest); },
                          [&](const AddToCell& add) { need(add, add.timestamp, add.timestamp); },
                          [&](const MergeToCell& merge) { need(merge, merge.timestamp, merge.timestamp); },
                          [&](const DeleteCells& cells) {
                            if (!MayUncover(cells)) return;
                            if (schema.Find(cells.family)->rule.Uses(Rule::Kind::kMaxVersions)) return need(cells, 0);
                            if (wants_newest) need(cells, cells.range.start - 1);
                          },
                          [](const auto&) {}};
    for (const Mutation& mutation : *list) std::visit(note, mutation);
  }
  std::ranges::sort(needs);
  return needs;
}

Task<absl::StatusOr<bool>> OutputsAnyCell(Env& env, const Snapshot& snapshot, const KeyRange& row,
                                          const Filter& predicate) {
  const ReadOptions options{.filter = predicate};
  CO_ASSIGN_OR_RETURN(ReadPlan plan, ReadPlan::Make(options, snapshot.layers().schema));
  RowReader reader(snapshot, std::move(plan), Order::kAscending);
  reader.cursor().Open(row);
  CO_RETURN_IF_ERROR(co_await reader.cursor().Load(env));
  if (reader.cursor().done()) co_return false;
  reader.StartRow();
  std::vector<Cell> none;
  for (ByteCount bytes = 0;;) {
    // With room for no bytes, it stops at its limit just before the first cell.
    const RowReader::Stop stop = reader.Gather(none, bytes, /*byte_limit=*/0);
    if (stop != RowReader::Stop::kStall) co_return stop == RowReader::Stop::kLimit;
    CO_RETURN_IF_ERROR(co_await reader.cursor().Load(env));
  }
}

}  // namespace

Task<absl::StatusOr<Row>> ReadRow(Env& env, Snapshot snapshot, std::string_view key, const ReadOptions& options) {
  if (!snapshot.layers().range.Contains(key)) co_return NotInTablet();
  CO_ASSIGN_OR_RETURN(ReadPlan plan, ReadPlan::Make(options, snapshot.layers().schema));
  KeyRange range = KeyRange::OfRow(key);
  RowReader reader(snapshot, std::move(plan), Order::kAscending);
  CellCursor& cursor = reader.cursor();
  cursor.Open(range);
  if (cursor.stalled()) CO_RETURN_IF_ERROR(co_await cursor.Load(env));
  std::vector<Cell> cells;
  if (!cursor.done()) {
    reader.StartRow();
    ByteCount bytes = 0;
    while (reader.Gather(cells, bytes, kMaxRowSize + 1) == RowReader::Stop::kStall) {
      CO_RETURN_IF_ERROR(co_await cursor.Load(env));
    }
    if (bytes > kMaxRowSize) co_return RowTooLarge("scan it, or filter it");
  }
  co_return Row{std::move(range.start), std::move(cells)};
}

Task<absl::StatusOr<Basis>> ReadBasis(Env& env, Snapshot snapshot, const RowChange& change,
                                      std::shared_ptr<const void> hold) {
  const Layers& layers = snapshot.layers();
  if (!layers.range.Contains(change.row)) co_return NotInTablet();
  Basis basis{.horizon = layers.horizon, .schema = snapshot.ShareSchema(), .hold = std::move(hold)};
  const KeyRange range = KeyRange::OfRow(change.row);
  if (change.predicate) {
    CO_ASSIGN_OR_RETURN(basis.matched, co_await OutputsAnyCell(env, snapshot, range, *change.predicate));
  }

  const Needs needs = NeedsOf(change, layers.schema);
  if (needs.empty()) co_return basis;
  FamilySet families;
  for (const Need& need : needs) families.Insert(need.from.family);
  CellCursor cursor(snapshot, std::move(families), Sieve::Options{}, Order::kAscending);
  cursor.Open(range);
  if (cursor.stalled()) CO_RETURN_IF_ERROR(co_await cursor.Load(env));
  if (!cursor.done()) cursor.StartRow();
  ByteCount bytes = 0;
  for (auto need = needs.begin(); need != needs.end() && !cursor.done();) {
    if (cursor.Find() != CellCursor::Found::kCell) {
      if (cursor.stalled()) CO_RETURN_IF_ERROR(co_await cursor.Load(env));
      continue;
    }
    const LiveCell cell = cursor.cell();
    while (need != needs.end() && need->from < cell.BeforeColumn()) ++need;
    const auto in_column = [&] { return need != needs.end() && need->from < cell.AfterColumn(); };
    // Under a rule on versions the cursor passes over none, so the newer ones are all here to be counted.
    if (in_column()) {
      bytes += basis.row.cells.emplace_back(cell).Size();
      if (bytes > kMaxRowSize) co_return RowTooLarge("use several changes");
      while (in_column() && cell.timestamp <= need->oldest) ++need;
    }
    if (need != needs.end()) cursor.Pass(need->from);
  }
  if (change.condition) basis.matched = change.condition->Holds(basis.row);
  co_return basis;
}

}  // namespace tabletop::storage
