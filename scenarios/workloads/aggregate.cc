#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <map>

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

// Each change appends a label to the row's list, and folds the number that the label stands for into a sum, a minimum
// and a maximum. The list is the row's value, and says what those three must be.
class Aggregator : public Workload {
  struct Fold {
    const char* family;
    Aggregate aggregate;
    int64_t (*combine)(int64_t, int64_t);
  };
  static constexpr auto kFolds =
      std::to_array<Fold>({{"sum", Aggregate::kSum, [](int64_t a, int64_t b) { return a + b; }},
                           {"min", Aggregate::kMin, [](int64_t a, int64_t b) { return std::min(a, b); }},
                           {"max", Aggregate::kMax, [](int64_t a, int64_t b) { return std::max(a, b); }}});

  struct Input {
    Timestamp timestamp;
    int64_t number;
  };

  static Input InputOf(std::string_view label) {
    Random random(1, label);
    const Timestamp timestamp = random.Between(1, 2);
    return {timestamp, random.Between(-1'000'000'000'000, 1'000'000'000'000)};
  }

  std::vector<Family> Families() const override {
    std::vector<Family> families = Workload::Families();
    for (const Fold& fold : kFolds) families.push_back({.name = fold.family, .aggregate = fold.aggregate});
    return families;
  }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.4)) {
      co_await actor.Read(row);
    } else if (WantsDelete(actor)) {
      co_await actor.Write(row, std::nullopt, {DeleteRow{}});
    } else {
      const std::string label = actor.NewLabel();
      co_await actor.Append(row, {kFamily, kColumn, label + ";"}, Folding(label, actor.random()));
      const history::Value& list = actor.last().result;
      if (list && list->size() > options.value_size) co_await Preload(actor, row);
    }
  }

  // A cell that is deleted starts afresh, even in the same change.
  Task<> Preload(Actor& actor, int64_t row) const override {
    const std::string label = actor.NewLabel();
    std::vector<Mutation> mutations = SetTo(label + ";");
    for (const Fold& fold : kFolds) {
      const std::array<Mutation, 2> ways = {DeleteFamily{fold.family}, DeleteCells{fold.family, kColumn}};
      mutations.push_back(actor.random().Pick(ways));
    }
    std::ranges::move(Folding(label, actor.random()), std::back_inserter(mutations));
    return actor.Write(row, label + ";", std::move(mutations));
  }

  static std::vector<Mutation> Folding(std::string_view label, Random& random) {
    const Input input = InputOf(label);
    std::vector<Mutation> mutations;
    for (const Fold& fold : kFolds) {
      if (random.Chance(0.2)) {
        mutations.emplace_back(MergeToCell{fold.family, kColumn, input.timestamp, EncodeCounter(input.number)});
      } else {
        mutations.emplace_back(AddToCell{fold.family, kColumn, input.timestamp, input.number});
      }
    }
    return mutations;
  }

  absl::StatusOr<history::Value> ValueOfResult(const Row& row) const override {
    ASSIGN_OR_RETURN(const Cell* list, OnlyCell(row));
    return list == nullptr ? history::Value() : history::Value(list->value);
  }

  absl::StatusOr<history::Value> ValueOf(const Row& row) const override {
    if (row.cells.empty()) return history::Value();
    const Cell& list = row.cells.front();
    std::vector<Input> inputs;
    for (const auto label : absl::StrSplit(list.value, ';', absl::SkipEmpty())) {
      inputs.push_back(InputOf({label.data(), label.size()}));
    }

    std::vector<Cell> wanted = {{kFamily, kColumn, list.timestamp, list.value}};
    for (const Fold& fold : kFolds) {
      std::map<Timestamp, int64_t, std::greater<>> totals;
      for (const Input& input : inputs) {
        const auto [total, first] = totals.emplace(input.timestamp, input.number);
        if (!first) total->second = fold.combine(total->second, input.number);
      }
      for (const auto& [time, total] : totals) wanted.push_back({fold.family, kColumn, time, EncodeCounter(total)});
    }
    RETURN_IF_ERROR(ExpectCells(row.cells, wanted, "the row's totals are not those of its list"));
    return history::Value(list.value);
  }
};

}  // namespace

std::unique_ptr<Workload> NewAggregate() { return New<Aggregator>(); }

}  // namespace tabletop::workloads
