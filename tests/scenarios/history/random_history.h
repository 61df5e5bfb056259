// Histories made up from a seed, and the plainest possible judge of them.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/runtime/random.h"
#include "scenarios/history/checker.h"

namespace tabletop::history {

// Applies the operation to `row` and fills in its answer. False, with no effect, for an increment of text.
inline bool Perform(Operation& operation, Value& row) {
  switch (operation.kind) {
    case Kind::kRead:
    case Kind::kScan:
    case Kind::kRecordAppend:
    case Kind::kRecordRead:
      operation.value = row;
      break;
    case Kind::kWrite:
      row = operation.value;
      break;
    case Kind::kCompareAndSet:
      operation.matched = row == operation.expected;
      if (operation.matched) row = operation.value;
      break;
    case Kind::kIncrement:
      if (!AsNumber(row.value_or("0"))) return false;
      operation.result = row = std::to_string(std::stoll(row.value_or("0")) + std::stoll(*operation.value));
      break;
    case Kind::kAppend:
      operation.result = row = row.value_or("") + *operation.value;
      break;
  }
  return true;
}

struct Recipe {
  std::vector<Kind> kinds = {Kind::kRead, Kind::kWrite};
  int64_t operations = 10;
  int64_t clients = 3;
  int64_t values = 0;  // How many different ones; 0 never repeats one.
  double deletes = 0;  // The share of writes and compare-and-sets that store null.
  double unknown = 0;
  int64_t longest = 1000;    // An operation's time.
  int64_t outage_every = 0;  // Operations; all the clients are then held up together.
};

// A history of one row that is linearizable, because each operation took effect at a moment within its time.
inline std::vector<Operation> MakeHistory(const Recipe& recipe, Random& random) {
  std::vector<Operation> history(recipe.operations);
  std::vector<std::pair<int64_t, int64_t>> moments;
  std::vector<int64_t> free_at(recipe.clients);
  int64_t outage_end = 0;
  for (int64_t i = 0; i < recipe.operations; ++i) {
    Operation& operation = history[i];
    operation.client = std::ranges::min_element(free_at) - free_at.begin();
    operation.row = "r";
    operation.kind = random.Pick(recipe.kinds);
    const int64_t start = free_at[operation.client] + random.Between(0, 2);
    if (recipe.outage_every > 0 && i % recipe.outage_every == 0) outage_end = start + 100 * recipe.longest;
    const int64_t moment = std::max(start, outage_end) + random.Between(0, recipe.longest / 2);
    free_at[operation.client] = moment + random.Between(0, recipe.longest / 2);
    operation.start = Duration(start);
    operation.end = Duration(free_at[operation.client]);
    operation.outcome = random.Chance(recipe.unknown) ? Outcome::kUnknown : Outcome::kOk;
    if (operation.outcome == Outcome::kOk) {
      moments.emplace_back(moment, i);
    } else if (random.Chance(0.5)) {
      moments.emplace_back(moment + random.Between(0, 3 * recipe.longest), i);
    }
  }
  std::ranges::sort(moments);
  std::vector<bool> happens(history.size());
  for (const auto& [moment, i] : moments) happens[i] = true;
  for (int64_t i = 0; i < recipe.operations; ++i) {
    if (!happens[i]) moments.emplace_back(0, i);
  }

  const bool counts = std::ranges::count(recipe.kinds, Kind::kIncrement) > 0;
  Value row;
  std::vector<Value> held = {row};
  for (const auto& [moment, i] : moments) {
    Operation& operation = history[i];
    operation.value = recipe.values > 0 ? std::to_string(random.Below(recipe.values)) : "v" + std::to_string(i) + ";";
    if (counts && recipe.values == 0) operation.value = std::to_string((i + 1) * 1'000'000);
    if (operation.kind == Kind::kIncrement)
      operation.value = recipe.values > 0 ? std::to_string(random.Between(-1, 2)) : "1";
    const bool stores = operation.kind == Kind::kWrite || operation.kind == Kind::kCompareAndSet;
    if (stores && random.Chance(recipe.deletes)) operation.value.reset();
    operation.expected =
        random.Chance(0.5) ? row : held[held.size() - 1 - random.Below(std::min<size_t>(held.size(), 4))];
    if (happens[i] && !Perform(operation, row)) operation.outcome = Outcome::kFailed;
    if (row != held.back()) held.push_back(row);
  }
  return history;
}

// Tries every order.
inline bool BruteForce(const std::vector<Operation>& history, std::set<std::pair<uint32_t, Value>>& tried,
                       uint32_t placed = 0, const Value& row = {}) {
  if (!tried.emplace(placed, row).second) return false;
  Duration first_end = Duration::max();
  for (size_t i = 0; i < history.size(); ++i) {
    if ((placed >> i & 1) == 0 && history[i].outcome == Outcome::kOk) first_end = std::min(first_end, history[i].end);
  }
  if (first_end == Duration::max()) return true;
  for (size_t i = 0; i < history.size(); ++i) {
    const Operation& told = history[i];
    if ((placed >> i & 1) != 0 || told.start > first_end || told.outcome == Outcome::kFailed) continue;
    Operation done = told;
    Value next = row;
    if (!Perform(done, next)) continue;
    const bool agrees = done.value == told.value && done.matched == told.matched && done.result == told.result;
    if ((agrees || told.outcome == Outcome::kUnknown) && BruteForce(history, tried, placed | 1U << i, next))
      return true;
  }
  return false;
}

// Shows the history to a Checker as a run would.
inline Verdict CheckLive(const std::vector<Operation>& history) {
  std::vector<std::tuple<Duration, size_t, bool>> calls;
  for (size_t i = 0; i < history.size(); ++i) {
    calls.emplace_back(history[i].start, i, false);
    calls.emplace_back(history[i].end, i, true);
  }
  std::sort(calls.begin(), calls.end());
  Checker checker;
  for (const auto& [time, i, finish] : calls) finish ? checker.Finish(history[i]) : checker.Begin(history[i]);
  return checker.Conclude();
}

}  // namespace tabletop::history
