#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

// A counter that went back to zero would repeat its values, and putting increments in order by values that repeat takes
// exponential time. So a delete restarts it, in the same change, from a round number that it has never had.
class Counter : public Workload {
  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.25)) {
      co_await actor.Read(row);
    } else if (WantsDelete(actor)) {
      const int64_t base = actor.random().Between(1, 999'999'999) * 1'000'000;
      std::vector<Mutation> mutations = Removal(actor.random());
      mutations.emplace_back(Increment{kFamily, kColumn, base});
      co_await actor.Write(row, std::to_string(base), std::move(mutations));
    } else {
      co_await actor.Increment(row, {kFamily, kColumn, 1});
    }
  }

  absl::StatusOr<history::Value> ValueOf(const Row& row) const override {
    ASSIGN_OR_RETURN(const Cell* cell, OnlyCell(row));
    if (cell == nullptr) return history::Value();
    ASSIGN_OR_RETURN(const int64_t count, DecodeCounter(cell->value));
    return history::Value(std::to_string(count));
  }

  Task<> Preload(Actor& actor, int64_t row) const override { return actor.Write(row, "0", SetTo(EncodeCounter(0))); }
};

}  // namespace

std::unique_ptr<Workload> NewCounter() { return New<Counter>(); }

}  // namespace tabletop::workloads
