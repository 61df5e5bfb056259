#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

class Swapper : public Workload {
 public:
  Swapper() { options.deletes = 0.1; }

 private:
  // Trying again with the same expectation should fail to match, and a condition that fails is a read too.
  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    const std::optional<Actor::Seen> seen = co_await actor.Read(row);
    if (!seen) co_return;
    co_await Swap(actor, row, seen->value);
    if (actor.random().Chance(0.2)) co_await Swap(actor, row, seen->value);
  }

  Task<> Swap(Actor& actor, int64_t row, const history::Value& expected) const {
    std::variant<Condition, Filter> test = TestFor(expected, actor.random());
    if (WantsDelete(actor)) {
      return actor.CompareAndSet(row, expected, std::nullopt, std::move(test), Removal(actor.random()));
    }
    const std::string label = actor.NewLabel();
    return actor.CompareAndSet(row, expected, label, std::move(test), SetTo(Fill(label, options.value_size)));
  }

  std::variant<Condition, Filter> TestFor(const history::Value& expected, Random& random) const {
    if (!expected) return Condition{kFamily, kColumn};
    std::string bytes = Fill(*expected, options.value_size);
    if (random.Chance(0.3)) return Filter{filters::ValueRange{ByteRange::Only(bytes)}};
    return Condition{kFamily, kColumn, std::move(bytes)};
  }
};

}  // namespace

std::unique_ptr<Workload> NewCompareAndSet() { return New<Swapper>(); }

}  // namespace tabletop::workloads
