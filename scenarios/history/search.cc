#include "scenarios/history/search.h"

#include <algorithm>
#include <utility>

namespace tabletop::history {

Search::Search(const Moment& moment, size_t ending, Bounds bounds, int64_t effort)
    : moment_(moment), ending_(ending), step_(*moment.open[ending]), bounds_(bounds), effort_(effort) {}

std::vector<Order> Search::From(std::vector<Order> orders) {
  if (std::ranges::all_of(orders, [&](const Order& order) { return order.Has(ending_); })) return orders;
  ListKnownMoves();
  if (!moment_.unknowns.empty()) ListUnknownMoves(orders);
  std::erase_if(blind_writes_, [&](const Move& move) {
    if (step_.effect.blind()) return move.group || move.slot != ending_;
    return dependent_writes_.empty() && !step_.effect.Accepts(move.effect.written);
  });

  for (Order& order : orders) {
    if (order.Has(ending_)) {
      Keep(std::move(order));
    } else {
      TryVisibleRuns(order);
      if (step_.operation.start <= order.overwritten) TryHiddenRuns(order);
    }
  }
  if (effort_ < 0) complete_ = false;
  return std::move(found_);
}

void Search::ListKnownMoves() {
  for (size_t slot = 0; slot < moment_.open.size(); ++slot) {
    if (const Step* step = moment_.open[slot].get()) AddMove({step->effect, step->operation.start, slot});
  }
}

void Search::ListUnknownMoves(const std::vector<Order>& orders) {
  std::vector<Value> wanted;
  std::vector<Unknowns::Use> leaving;
  int64_t lowest = INT64_MAX;
  for (const Order& order : orders) lowest = std::min(lowest, NumberOf(order.state).value_or(lowest));
  for (size_t slot = 0; slot < moment_.open.size(); ++slot) {
    const Step* step = moment_.open[slot].get();
    if (step == nullptr || std::ranges::all_of(orders, [&](const Order& order) { return order.Has(slot); })) continue;
    const Effect& effect = step->effect;
    if (effect.writes) lowest = std::min(lowest, NumberOf(effect.written).value_or(lowest));
    if (effect.guard == Effect::Guard::kIs) wanted.push_back(step->Wanted());
    if (effect.or_null) wanted.emplace_back();
    if (effect.guard == Effect::Guard::kIsNot) moment_.unknowns.FindLeaving(step->Wanted(), leaving);
  }
  std::vector<Unknowns::Use> uses;
  if (!moment_.unknowns.FindLeadingTo(std::move(wanted), lowest, 16 * bounds_.width, uses)) complete_ = false;
  uses.insert(uses.end(), leaving.begin(), leaving.end());
  for (const Unknowns::Use& use : uses) AddMove({.effect = use.effect, .group = use.group});
  effort_ -= 16 * std::ssize(uses);
}

void Search::AddMove(const Move& move) {
  (!move.effect.writes ? reads_ : move.effect.blind() ? blind_writes_ : dependent_writes_).push_back(move);
}

void Search::TryVisibleRuns(const Order& order) {
  const Duration now = step_.operation.end;
  std::vector<Order> endings = Continuations(order, now);
  for (Order& ended : endings) {
    if (ended.Has(ending_)) {
      Keep(std::move(ended));
      continue;
    }
    const bool spent_in_vain =
        &ended != &endings.front() && order.read.Includes(ended.read) && order.written.Includes(ended.written);
    if (blind_writes_.empty() || spent_in_vain || Strands(ended, ended.state, {})) continue;
    ended.SetOverwritten(now);
    for (const Move& write : blind_writes_) {
      std::optional<Order> started = Apply(ended, write, now);
      if (!started) continue;
      for (Order& run : Continuations(*std::move(started), now)) {
        if (run.Has(ending_)) Keep(std::move(run));
      }
    }
  }
}

void Search::TryHiddenRuns(const Order& order) {
  for (const Move& write : blind_writes_) {
    std::optional<Order> started = Apply(order, write, order.overwritten);
    if (!started) continue;
    for (Order& run : Continuations(*std::move(started), order.overwritten, order.state)) {
      if (!run.Has(ending_) || (run.state != order.state && Strands(run, run.state, {order.state}))) continue;
      run.state = order.state;
      Keep(std::move(run));
    }
  }
}

std::vector<Order> Search::Continuations(Order order, Duration time, std::optional<Token> hidden_by) {
  std::vector<Order> reached;
  reached.push_back(std::move(order));
  for (size_t i = 0; i < reached.size() && effort_ >= 0; ++i) {
    if (!hidden_by && reached[i].Has(ending_)) continue;  // The rest can wait until another operation ends.
    const Token state = reached[i].state;
    effort_ -= std::ssize(dependent_writes_);
    for (const Move& move : dependent_writes_) {
      if (!move.effect.Accepts(state)) continue;
      std::optional<Order> next = Apply(reached[i], move, time);
      if (!next) continue;
      const bool leaves = move.group && state != next->state && state != hidden_by;
      if (leaves && Strands(*next, state, {next->state, hidden_by.value_or(next->state)})) continue;
      effort_ -= std::ssize(reached);
      if (std::ranges::any_of(reached, [&](const Order& other) { return other.Dominates(*next); })) continue;
      if (reached.size() >= 4 * bounds_.width) {
        complete_ = false;
        return reached;
      }
      reached.push_back(*std::move(next));
    }
  }
  return reached;
}

std::optional<Order> Search::Apply(const Order& order, const Move& move, Duration time) {
  if (effort_ < 0 || move.start > time || (!move.group && order.written.Has(move.slot))) return std::nullopt;
  effort_ -= 16 + std::ssize(reads_) + std::ssize(order.spent);
  Order next = order;
  if (!move.group) {
    next.written.Add(move.slot);
  } else if (bounds_.lenient ? moment_.unknowns.Started(*move.group, time) == 0
                             : !next.Spend(moment_.unknowns, *move.group, time)) {
    return std::nullopt;
  }
  next.state = move.effect.written;
  // A read changes nothing, so the first chance to put it in is as good as any.
  for (const Move& read : reads_) {
    if (read.effect.Accepts(next.state) && read.start <= time) next.read.Add(read.slot);
  }
  return next;
}

bool Search::Strands(const Order& order, Token left, std::initializer_list<Token> onward) {
  const auto needy = std::ranges::find_if(dependent_writes_, [&](const Move& move) {
    return move.effect.wanted == left && !move.group && !move.effect.or_null && !order.written.Has(move.slot);
  });
  if (needy == dependent_writes_.end()) return false;
  const Step& victim = *moment_.open[needy->slot];
  const Value value = victim.Wanted();

  bool may_return = moment_.unknowns.MayWrite(value);
  Climb climb = moment_.unknowns.ClimbTo(left);
  for (const Token state : onward) climb.StartFrom(state);
  const auto consider = [&](const Step& step) {
    may_return = may_return || step.MayWrite(value, left);
    climb.Allow(step);
    --effort_;
  };
  for (size_t slot = 0; slot < moment_.open.size(); ++slot) {
    if (moment_.open[slot] && !order.Has(slot)) consider(*moment_.open[slot]);
  }
  for (const std::unique_ptr<Step>& step : moment_.coming) {
    if (step->operation.start > victim.operation.end) break;
    consider(*step);
  }
  if (may_return && climb.MaySucceed()) return false;
  stranded_ = &victim;
  return true;
}

void Search::Keep(Order order) {
  effort_ -= std::ssize(found_);
  if (std::ranges::any_of(found_, [&](const Order& other) { return other.Dominates(order); })) return;
  std::erase_if(found_, [&](const Order& other) { return order.Dominates(other); });
  // The thriftiest go first, and are the last to be dropped.
  const auto place = std::ranges::upper_bound(found_, order.TotalSpent(), {}, &Order::TotalSpent);
  found_.insert(place, std::move(order));
  if (found_.size() > bounds_.width) {
    found_.pop_back();
    complete_ = false;
  }
}

}  // namespace tabletop::history
