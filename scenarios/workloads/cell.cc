#include "scenarios/workloads/cell.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/runtime/describe.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {

absl::StatusOr<const Cell*> OnlyCell(const Row& row) {
  if (row.cells.empty()) return nullptr;
  const Cell& last = row.cells.back();
  if (row.cells.size() == 1 && last.family == kFamily && last.qualifier == kColumn) return &last;
  return absl::DataLossError(fmt::format("the row should have one cell, in {}:{}, but has {}, the last in {}", kFamily,
                                         kColumn, row.cells.size(), Quote(last.family + ":" + last.qualifier)));
}

absl::Status ExpectCells(const std::vector<Cell>& found, const std::vector<Cell>& wanted, std::string_view problem) {
  const auto [has, lacks] = std::ranges::mismatch(found, wanted);
  if (has == found.end() && lacks == wanted.end()) return absl::OkStatus();
  const auto name = [](auto cell, const std::vector<Cell>& cells) -> std::string {
    if (cell == cells.end()) return "nothing";
    return fmt::format("{} at {} = {}{}", Quote(cell->family + ":" + cell->qualifier), cell->timestamp,
                       history::Summarize(cell->value), cell->label.empty() ? "" : " labelled " + cell->label);
  };
  return absl::DataLossError(fmt::format("{}: after {} cells it has {}, and should have {}", problem,
                                         has - found.begin(), name(has, found), name(lacks, wanted)));
}

std::vector<Mutation> SetTo(std::string bytes) {
  std::vector<Mutation> mutations;
  mutations.emplace_back(SetCell{kFamily, kColumn, kServerTime, std::move(bytes)});
  return mutations;
}

std::vector<Mutation> Removal(Random& random) {
  const std::vector<Mutation> ways = {DeleteRow{}, DeleteFamily{kFamily}, DeleteCells{kFamily, kColumn}};
  return {random.Pick(ways)};
}

bool WantsDelete(Actor& actor) { return actor.random().Chance(actor.table().options().deletes); }

Task<> WriteCell(Actor& actor, int64_t row) {
  const std::string label = actor.NewLabel();
  return actor.Write(row, label, SetTo(Fill(label, actor.table().options().value_size)));
}

Task<> DeleteCell(Actor& actor, int64_t row) { return actor.Write(row, std::nullopt, Removal(actor.random())); }

Task<> WriteOrDeleteCell(Actor& actor, int64_t row) {
  return WantsDelete(actor) ? DeleteCell(actor, row) : WriteCell(actor, row);
}

}  // namespace tabletop::workloads
