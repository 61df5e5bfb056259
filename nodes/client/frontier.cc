#include "nodes/client/frontier.h"

#include <algorithm>
#include <utility>

namespace tabletop::client {
namespace {

// The rows of one of `steps`.
KeyRange RowsOf(const auto& steps, auto step) {
  const auto next = std::next(step);
  return {step->first, next == steps.end() ? "" : next->first};
}

}  // namespace

uint64_t Frontier::At(std::string_view row) const {
  const auto after = steps_.upper_bound(row);
  return after == steps_.begin() ? 0 : std::prev(after)->second;
}

uint64_t Frontier::Least(const KeyRange& range) const {
  uint64_t least = At(range.start);
  for (auto step = steps_.upper_bound(range.start); step != steps_.end() && !range.EndsBefore(step->first); ++step) {
    least = std::min(least, step->second);
  }
  return least;
}

std::string Frontier::FirstLeast(const KeyRange& range) const {
  const uint64_t least = Least(range);
  if (At(range.start) == least) return range.start;
  return std::find_if(steps_.upper_bound(range.start), steps_.end(),
                      [&](const auto& step) { return step.second == least; })
      ->first;
}

Frontier Frontier::Within(const KeyRange& range) const {
  Frontier part;
  for (auto step = steps_.begin(); step != steps_.end(); ++step) {
    part.Raise(RowsOf(steps_, step).Intersect(range), step->second);
  }
  return part;
}

void Frontier::Raise(const KeyRange& range, uint64_t time) {
  if (range.empty()) return;
  if (!range.end.empty()) steps_.try_emplace(range.end, At(range.end));
  auto step = steps_.try_emplace(range.start, At(range.start)).first;
  uint64_t before = step == steps_.begin() ? 0 : std::prev(step)->second;
  while (step != steps_.end() && (range.end.empty() || step->first <= range.end)) {
    if (!range.EndsBefore(step->first)) step->second = std::max(step->second, time);
    step = std::exchange(before, step->second) == step->second ? steps_.erase(step) : std::next(step);
  }
}

void Frontier::Raise(const Frontier& other) {
  for (auto step = other.steps_.begin(); step != other.steps_.end(); ++step) {
    Raise(RowsOf(other.steps_, step), step->second);
  }
}

}  // namespace tabletop::client
