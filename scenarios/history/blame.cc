#include "scenarios/history/blame.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace tabletop::history {
namespace {

auto Identity(const Operation& operation) { return std::tie(operation.start, operation.client, operation.line); }

// What the row surely held just after the step.
std::optional<Token> Leaves(const Step& step) {
  if (!step.known() || step.effect.guard == Effect::Guard::kIsNot) return std::nullopt;
  return step.effect.writes ? step.effect.written : step.effect.wanted;
}

}  // namespace

std::vector<Operation> Blame(const Step& culprit, const std::vector<const Step*>& steps) {
  const Operation& stuck = culprit.operation;
  const Effect& needs = culprit.effect;
  std::vector<Operation> blamed = {stuck};
  const auto blame_latest = [&](auto&& matches) {
    const Step* latest = nullptr;
    for (const Step* step : steps) {
      if (Identity(step->operation) == Identity(stuck) || !matches(*step)) continue;
      if (latest == nullptr || step->operation.start >= latest->operation.start) latest = step;
    }
    if (latest != nullptr) blamed.push_back(latest->operation);
    return latest;
  };
  const auto writes = [](const Step& step, Token token) { return step.effect.writes && step.effect.written == token; };
  const auto disagrees = [&](const Step& step) { return Leaves(step) && !needs.Accepts(*Leaves(step)); };

  // Where the value that it needs came from, be that only in the future.
  const Step* source = nullptr;
  if (needs.guard == Effect::Guard::kIs) {
    source = blame_latest([&](const Step& it) { return writes(it, needs.wanted) && it.operation.start <= stuck.end; });
    if (source == nullptr) blame_latest([&](const Step& it) { return writes(it, needs.wanted); });
  }
  // Another operation that used up the same value.
  if (needs.writes) {
    blame_latest([&](const Step& it) {
      return it.known() && it.effect.writes && !it.effect.blind() && it.effect.wanted == needs.wanted &&
             it.operation.start <= stuck.end && (source == nullptr || it.operation.end >= source->operation.start);
    });
  }
  // What the row held instead, and where that came from.
  const Step* witness = blame_latest([&](const Step& it) { return disagrees(it) && it.operation.end < stuck.start; });
  if (witness != nullptr && !witness->effect.writes) {
    blame_latest(
        [&](const Step& it) { return writes(it, *Leaves(*witness)) && it.operation.start <= witness->operation.end; });
  }
  // Unless the value was plainly gone by then, it took a third operation to fix the order of those two.
  if (source != nullptr &&
      !(witness != nullptr && source->known() && source->operation.end < witness->operation.start)) {
    blame_latest([&](const Step& it) { return Leaves(it) == needs.wanted && it.operation.end < stuck.start; });
    blame_latest([&](const Step& it) { return disagrees(it) && it.operation.end <= stuck.end; });
  }

  std::ranges::sort(blamed, {}, Identity);
  blamed.erase(std::ranges::unique(blamed, {}, Identity).begin(), blamed.end());
  return blamed;
}

}  // namespace tabletop::history
