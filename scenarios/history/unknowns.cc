#include "scenarios/history/unknowns.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace tabletop::history {
namespace {

Effect Change(const Value& from, Token to, bool or_null = false) {
  return {.guard = Effect::Guard::kIs, .or_null = or_null, .writes = true, .wanted = TokenOf(from), .written = to};
}

}  // namespace

void Unknowns::Add(const Step& step) {
  const Operation& operation = step.operation;
  const bool conditional = operation.kind == Kind::kCompareAndSet;
  if (conditional && !step.effect.writes) return;
  const Group group{operation.kind, conditional ? step.effect.wanted : kNull, TokenOf(operation.value)};
  Members& members = members_.try_emplace(group, Members{operation.expected, operation.value}).first->second;
  members.starts.push_back(operation.start);
  ++size_;

  const std::optional<int64_t> number = NumberOf(group.value);
  if (operation.kind == Kind::kIncrement) {
    if (number < 0) lowest_written_ = INT64_MIN;
  } else if (operation.kind == Kind::kAppend) {
    suffix_sizes_.insert(operation.value->size());
    lowest_written_ = INT64_MIN;
  } else {
    by_written_.emplace(group.value, group);
    lowest_written_ = std::min(lowest_written_, number.value_or(INT64_MAX));
  }
}

void Unknowns::Retire(const Group& group, int64_t count) {
  std::vector<Duration>& starts = members_.at(group).starts;
  starts.erase(starts.begin(), starts.begin() + count);
  size_ -= count;
  if (!starts.empty()) return;
  by_written_.erase({group.value, group});
  members_.erase(group);
}

int64_t Unknowns::Started(const Group& group, Duration time) const {
  const std::vector<Duration>& starts = members_.at(group).starts;
  return std::ranges::upper_bound(starts, time) - starts.begin();
}

Climb Unknowns::ClimbTo(Token goal) const {
  Climb climb(goal);
  if (!suffix_sizes_.empty()) climb.AllowAnything();
  for (auto it = members_.lower_bound({Kind::kIncrement}); it != members_.end() && it->first.kind == Kind::kIncrement;
       ++it) {
    climb.AllowIncrements(*NumberOf(it->first.value), std::ssize(it->second.starts));
  }
  // Numbers' tokens are in their order, so only null and the nearest value from below matter.
  if (!by_written_.empty()) climb.StartFrom(by_written_.begin()->first);
  const auto above = by_written_.lower_bound({goal + 1, {Kind::kRead}});
  if (above != by_written_.begin()) climb.StartFrom(std::prev(above)->first);
  return climb;
}

std::vector<std::pair<Value, Unknowns::Use>> Unknowns::Sources(const Value& value, int64_t lowest) const {
  std::vector<std::pair<Value, Use>> sources;
  const Token token = TokenOf(value);
  for (auto it = by_written_.lower_bound({token, {Kind::kRead}}); it != by_written_.end() && it->first == token; ++it) {
    const Group& group = it->second;
    if (group.kind == Kind::kWrite) {
      sources.push_back({value, {group, {.writes = true, .written = token}}});
    } else {
      const Value& expected = members_.at(group).expected;
      sources.push_back({expected, {group, Change(expected, token)}});
    }
  }
  if (!value) return sources;

  for (const size_t size : suffix_sizes_) {
    if (size > value->size()) break;
    const Group group{Kind::kAppend, kNull, TokenOf(value->substr(value->size() - size))};
    if (!members_.contains(group)) continue;
    const std::string before = value->substr(0, value->size() - size);
    sources.push_back({before, {group, Change(before, token, before.empty())}});
  }

  const std::optional<int64_t> sum = NumberOf(token);
  if (!sum) return sources;
  for (auto it = members_.lower_bound({Kind::kIncrement}); it != members_.lower_bound({Kind::kAppend}); ++it) {
    const int64_t before = *sum - *NumberOf(it->first.value);
    if (before < std::min(lowest, lowest_written_)) continue;
    const std::string text = std::to_string(before);
    sources.push_back({text, {it->first, Change(text, token, before == 0)}});
  }
  return sources;
}

bool Unknowns::FindLeadingTo(std::vector<Value> wanted, int64_t lowest, size_t limit, std::vector<Use>& uses) const {
  // Breadth first, so that the links nearest to what is wanted are found before the limit.
  absl::flat_hash_set<Token> seen;
  for (int64_t links = 0; links < size_ && !wanted.empty(); ++links) {
    for (const Value& value : std::exchange(wanted, {})) {
      if (!seen.insert(TokenOf(value)).second) continue;
      for (auto& [source, use] : Sources(value, lowest)) {
        if (uses.size() >= limit) return false;
        uses.push_back(use);
        if (use.effect.or_null) wanted.emplace_back();
        wanted.push_back(std::move(source));
      }
    }
  }
  return true;
}

void Unknowns::FindLeaving(const Value& state, std::vector<Use>& uses) const {
  const Token token = TokenOf(state);
  const std::optional<int64_t> number = NumberOf(token);
  for (const auto& [group, members] : members_) {
    if (group.kind == Kind::kWrite) {
      uses.push_back({group, {.writes = true, .written = group.value}});
    } else if (group.kind == Kind::kCompareAndSet && group.expected == token) {
      uses.push_back({group, Change(state, group.value)});
    } else if (group.kind == Kind::kAppend) {
      uses.push_back({group, Change(state, TokenOf(state.value_or("") + *members.value))});
    } else if (group.kind == Kind::kIncrement && number) {
      uses.push_back({group, Change(state, TokenOf(std::to_string(*number + *NumberOf(group.value))))});
    }
  }
}

}  // namespace tabletop::history
