#include <algorithm>
#include <array>
#include <set>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// Writes and deletes many rows at once. Some batches have an entry that must be refused, alone and whole.
class Batcher : public Workload {
  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.push_back({"batch_rows", Bounded{&batch_rows_, 1, 10'000}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations * 2 / 3);
    options.rows = std::max<int64_t>(options.rows, 16);
    batch_rows_ = random.Pick(std::array{3, 8, 16});
  }

  Task<> Step(Actor& actor) const override {
    if (actor.random().Chance(0.7)) {
      co_await actor.Read(actor.PickRow());
      co_return;
    }
    std::set<int64_t> rows;
    std::vector<Actor::Entry> entries;
    for (int64_t left = actor.random().Between(1, batch_rows_); left > 0; --left) {
      if (const int64_t row = actor.PickRow(); rows.insert(row).second) entries.push_back(EntryFor(actor, row));
    }
    std::optional<RowChange> unsound;
    if (actor.random().Chance(0.2)) {
      unsound = {.row = KeyOf(actor.PickRow()), .mutations = {DeleteRow{}, DeleteFamily{"absent"}}};
    }
    co_await actor.Batch(std::move(entries), std::move(unsound));
  }

  Actor::Entry EntryFor(Actor& actor, int64_t row) const {
    if (WantsDelete(actor)) return {row, std::nullopt, Removal(actor.random())};
    const std::string label = actor.NewLabel();
    return {row, label, SetTo(Fill(label, options.value_size))};
  }

  int64_t batch_rows_ = 10;
};

}  // namespace

std::unique_ptr<Workload> NewBatch() { return New<Batcher>(); }

}  // namespace tabletop::workloads
