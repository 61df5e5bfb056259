#include "engine/storage/row_reader.h"

#include <algorithm>
#include <string>

namespace tabletop::storage {
namespace {

constexpr ByteCount kWorkPerStage = 16;

}  // namespace

absl::StatusOr<ReadPlan> ReadPlan::Make(const ReadOptions& options, const Schema& schema) {
  RETURN_IF_ERROR(Validate(options, schema));
  ReadPlan plan{.sifting = {.max_versions = options.max_versions, .with_collected = options.with_collected}};
  if (options.filter) {
    ASSIGN_OR_RETURN(plan.filter, CompiledFilter::Compile(*options.filter, schema));
  }
  for (const Family& family : schema.families) {
    const bool named = options.families.empty() || std::ranges::count(options.families, family.name) > 0;
    if (named && (!plan.filter || plan.filter->Needs(family.id))) plan.families.Insert(family.id);
  }
  return plan;
}

void RowReader::StartRow() {
  cursor_.StartRow(/*may_rewind=*/filter_ != nullptr);
  if (!filter_) return;
  cursor_.Charge(kWorkPerStage * filter_->work());
  filter_->StartRow(cursor_.row());
}

// Every cell that is read takes this loop, and the calls in it would cost more than the work.
[[gnu::flatten]] RowReader::Stop RowReader::Gather(std::vector<Cell>& cells, ByteCount& bytes, ByteCount byte_limit,
                                                   ByteCount work_limit) {
  for (;;) {
    while (copies_left_ > 0) {
      if (bytes >= byte_limit) return Stop::kLimit;
      const Copy copy = filter_ ? *(filter_->output().end() - copies_left_) : Copy{};
      LiveCell cell = cursor_.cell();
      if (copy.stripped) cell.value = {};
      cells.emplace_back(cell);
      if (!copy.label.empty()) cells.back().label = copy.label;
      bytes += cells.back().Size();
      if (--copies_left_ == 0) {
        cursor_.Pass(wanted_);
      } else {
        bytes += sizeof(Cell);  // Or the copies of a few tiny cells could fill the memory, well within the limit.
      }
    }
    switch (cursor_.Find(work_limit)) {
      case CellCursor::Found::kCell:
        TakeCell();
        break;
      case CellCursor::Found::kRowEnd:
        if (!filter_ || !filter_->deciding()) return Stop::kRowEnd;
        StartNextPass();
        break;
      case CellCursor::Found::kStall:
        return Stop::kStall;
      case CellCursor::Found::kWorkLimit:
        return Stop::kLimit;
    }
  }
}

void RowReader::TakeCell() {
  copies_left_ = 1;
  if (!filter_) return;
  wanted_ = filter_->Apply(cursor_.cell());
  copies_left_ = filter_->output().size();
  cursor_.Charge(kWorkPerStage * filter_->work());
  if (filter_->deciding() && filter_->predicate_holds()) return StartNextPass();
  if (copies_left_ == 0) cursor_.Pass(wanted_);
}

void RowReader::StartNextPass() {
  filter_->Decide();
  cursor_.Charge(kWorkPerStage * filter_->work());
  cursor_.Rewind();
}

}  // namespace tabletop::storage
