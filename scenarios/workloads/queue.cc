#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

// Producers add rows at the tail. Consumers scan up to the tail, over the tombstones of those before them, and race to
// delete the first row that they find. Now and then a whole block of rows is deleted by its prefix. So tablets grow at
// one end of the table and empty at the other, which makes them split and merge.
class Queue : public Workload {
 public:
  Queue() { options.deletes = 0.05; }

 private:
  static constexpr int64_t kBlock = 8;

  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.push_back({"scan_rows", Bounded{&scan_rows_, 1, 100'000}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations / 2);
    options.rows = random.Pick(std::array{16, 100, 300});
    options.deletes /= 4;
    scan_rows_ = random.Pick(std::array{4, 12, 24});
  }

  std::string KeyOf(int64_t row) const override { return fmt::format("q{:07}/{}", row / kBlock, row % kBlock); }

  Task<> Step(Actor& actor) const override {
    if (actor.random().Chance(0.5)) return WriteCell(actor, actor.table().NextRow());
    const int64_t end = actor.table().latest() + 1;
    if (!WantsDelete(actor)) return Consume(actor, std::max<int64_t>(0, end - scan_rows_), end);

    const int64_t row = std::max<int64_t>(0, end - actor.random().Between(1, 2 * scan_rows_));
    const int64_t first = row - row % kBlock;
    std::string prefix = KeyOf(first);
    prefix.pop_back();
    return actor.DeletePrefix(std::move(prefix), first, std::min(options.rows, first + kBlock));
  }

  static Task<> Consume(Actor& actor, int64_t first, int64_t end) {
    const std::vector<Actor::Seen> waiting = co_await actor.Scan(first, end);
    if (waiting.empty()) co_return;
    const Actor::Seen& head = waiting.front();
    co_await actor.CompareAndSet(head.number, head.value, std::nullopt,
                                 Condition{kFamily, kColumn, head.row.cells.front().value}, Removal(actor.random()));
  }

  int64_t scan_rows_ = 50;
};

}  // namespace

std::unique_ptr<Workload> NewQueue() { return New<Queue>(); }

}  // namespace tabletop::workloads
