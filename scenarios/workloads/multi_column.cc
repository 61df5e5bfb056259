#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// Each write clears its row and fills some of its columns, in two families. Its label decides which, and their
// timestamps, so a read shows whether it has all of one write and nothing of any other. The timestamps are in no order:
// a delete must not hide a later write that has an older one.
class MultiColumn : public Workload {
 public:
  explicit MultiColumn(bool wide) : wide_(wide) {
    options.deletes = 0.1;
    if (!wide) return;
    options.rows = 10;
    options.rate = "2";
    options.value_size = 1000;
  }

 private:
  static constexpr std::array<const char*, 2> kFamilies = {"left", "right"};

  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.push_back({"columns", Bounded{&columns_, 1, 100'000}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, wide_ ? operations / 3 : operations);
    columns_ = wide_ ? random.Between(20, 60) : random.Between(1, 6);
    options.value_size /= columns_;
    if (wide_) options.rows = std::min<int64_t>(options.rows, 16);
  }

  std::vector<Family> Families() const override {
    return {{.name = kFamilies[0], .rule = Rule::MaxVersions(1)}, {.name = kFamilies[1]}};
  }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.3)) {
      co_await actor.Read(row);
    } else if (actor.random().Chance(0.3)) {
      co_await actor.Scan(row, std::min(options.rows, row + 2), /*reversed=*/actor.random().Chance(0.5));
    } else if (WantsDelete(actor)) {
      co_await actor.Write(row, std::nullopt, Clearing(actor.random()));
    } else {
      co_await Preload(actor, row);
    }
  }

  Task<> Preload(Actor& actor, int64_t row) const override {
    const std::string label = actor.NewLabel();
    std::vector<Mutation> mutations = Clearing(actor.random());
    for (Cell& cell : CellsOf(label)) {
      mutations.emplace_back(SetCell{cell.family, cell.qualifier, cell.timestamp, std::move(cell.value)});
    }
    return actor.Write(row, label, std::move(mutations));
  }

  absl::StatusOr<history::Value> ValueOf(const Row& row) const override {
    if (row.cells.empty()) return history::Value();
    ASSIGN_OR_RETURN(std::string label, LabelOf(row.cells.front().value, options.value_size));
    RETURN_IF_ERROR(ExpectCells(row.cells, CellsOf(label), "the row is not one whole write"));
    return history::Value(std::move(label));
  }

  static std::string Qualifier(int64_t column) { return fmt::format("q{:05}", column); }

  std::vector<Cell> CellsOf(std::string_view label) const {
    Random random(1, label);
    const std::string value = Fill(label, options.value_size);
    std::vector<Cell> cells;
    for (const char* family : kFamilies) {
      const int64_t always = random.Between(0, columns_ - 1);
      for (int64_t column = 0; column < columns_; ++column) {
        if (column == always || random.Chance(0.7))
          cells.push_back({family, Qualifier(column), random.Between(1, 9), value});
      }
    }
    return cells;
  }

  std::vector<Mutation> Clearing(Random& random) const {
    if (random.Chance(0.4)) return {DeleteRow{}};
    std::vector<Mutation> mutations;
    for (const char* family : kFamilies) {
      if (random.Chance(0.6)) {
        mutations.emplace_back(DeleteFamily{family});
        continue;
      }
      for (int64_t column = 0; column < columns_; ++column)
        mutations.emplace_back(DeleteCells{family, Qualifier(column)});
    }
    return mutations;
  }

  bool wide_;  // A scan may take many replies for one row, between which writes and faults come.
  int64_t columns_ = wide_ ? 1000 : 4;  // In each family.
};

}  // namespace

std::unique_ptr<Workload> NewMultiColumn() { return std::make_unique<MultiColumn>(/*wide=*/false); }
std::unique_ptr<Workload> NewWideRow() { return std::make_unique<MultiColumn>(/*wide=*/true); }

}  // namespace tabletop::workloads
