#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

// A row is a list of labels, which shows the order of its appends. It starts afresh once it outgrows `value_size`.
class Appender : public Workload {
  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.25)) {
      co_await actor.Read(row);
    } else if (WantsDelete(actor)) {
      co_await DeleteCell(actor, row);
    } else {
      co_await actor.Append(row, {kFamily, kColumn, actor.NewLabel() + ";"});
      const history::Value& list = actor.last().result;
      if (list && list->size() > options.value_size) co_await Preload(actor, row);
    }
  }

  absl::StatusOr<history::Value> ValueOf(const Row& row) const override {
    ASSIGN_OR_RETURN(const Cell* cell, OnlyCell(row));
    return cell == nullptr ? history::Value() : history::Value(cell->value);
  }

  Task<> Preload(Actor& actor, int64_t row) const override {
    const std::string list = actor.NewLabel() + ";";
    return actor.Write(row, list, SetTo(list));
  }
};

}  // namespace

std::unique_ptr<Workload> NewAppend() { return New<Appender>(); }

}  // namespace tabletop::workloads
