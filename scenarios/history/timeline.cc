#include "scenarios/history/timeline.h"

#include <algorithm>
#include <span>
#include <utility>

#include "scenarios/history/blame.h"

namespace tabletop::history {
namespace {

// A unit of effort takes a few nanoseconds.
constexpr int64_t kEffortPerWidth = 200'000;
constexpr int64_t kEffortPerOperation = 50'000;
constexpr size_t kNarrowWidth = 32;

}  // namespace

Timeline::Timeline(Bounds bounds) : bounds_(bounds), effort_(kEffortPerWidth * static_cast<int64_t>(bounds.width)) {}

void Timeline::Add(Operation operation) {
  auto place = coming_.end();
  while (place != coming_.begin() + next_ && place[-1]->operation.start > operation.start) --place;
  coming_.insert(place, std::make_unique<Step>(std::move(operation)));
}

std::optional<Violation> Timeline::Advance(Duration time) {
  while (true) {
    size_t first = 0;
    Duration first_end = Duration::max();
    Duration last_end = Duration::min();
    for (size_t slot = 0; slot < open_.size(); ++slot) {
      if (!open_[slot]) continue;
      const Duration end = open_[slot]->operation.end;
      if (end < first_end) first = slot, first_end = end;
      last_end = std::max(last_end, end);
    }
    if (next_ < coming_.size() && coming_[next_]->operation.start <= std::min(first_end, time - 1ns)) {
      Open(std::move(coming_[next_++]));
    } else if (first_end == Duration::max() || last_end >= time) {
      break;
    } else if (std::optional<Violation> violation = Close(first)) {
      return violation;
    }
  }
  if (2 * next_ >= coming_.size()) coming_.erase(coming_.begin(), coming_.begin() + std::exchange(next_, 0));
  return std::nullopt;
}

void Timeline::Open(std::unique_ptr<Step> step) {
  if (!step->known()) {
    if (!unknowns_) unknowns_ = std::make_unique<Unknowns>();
    unknowns_->Add(*step);
    return;
  }
  const size_t slot = std::find(open_.begin(), open_.end(), nullptr) - open_.begin();
  if (slot == open_.size()) open_.emplace_back();
  for (Order& order : orders_) {
    if (!step->effect.writes && step->effect.Accepts(order.state)) order.read.Add(slot);
  }
  open_[slot] = std::move(step);
}

std::optional<Violation> Timeline::Close(size_t slot) {
  const Effect& effect = open_[slot]->effect;
  effort_ += kEffortPerOperation;
  Order& only = orders_.front();
  const bool alone = open_.size() == 1 && orders_.size() == 1 && open_[slot]->operation.start > only.overwritten;
  if (alone && (only.Has(slot) || effect.Accepts(only.state))) {
    // The usual case: there is nothing to choose.
    if (effect.writes && !only.Has(slot)) only.state = effect.written;
  } else {
    static const Unknowns kNone;
    std::vector<Order> thriftiest;
    if (orders_.size() > kNarrowWidth) thriftiest.assign(orders_.begin(), orders_.begin() + kNarrowWidth);
    Search search({open_, std::span(coming_).subspan(next_), unknowns_ ? *unknowns_ : kNone}, slot, bounds_, effort_);
    orders_ = search.From(std::move(orders_));
    effort_ = search.effort();
    complete_ = complete_ && search.complete();
    if (effort_ < 0 && bounds_.width > kNarrowWidth && !thriftiest.empty()) {
      // Following a few orders to the end is likelier to find one than stopping short on them all.
      bounds_.width = kNarrowWidth;
      effort_ = kEffortPerWidth * static_cast<int64_t>(kNarrowWidth);
      orders_ = std::move(thriftiest);
      return Close(slot);
    }
    if (orders_.empty()) return Explain(*open_[slot], search.stranded());
  }
  for (Order& order : orders_) {
    order.read.Remove(slot);
    order.written.Remove(slot);
  }
  Remember(std::move(open_[slot]));
  while (!open_.empty() && !open_.back()) open_.pop_back();
  Simplify();
  return std::nullopt;
}

// Forgets what can no longer matter, so that orders become alike and stay small.
void Timeline::Simplify() {
  Duration first_start = Duration::max();
  for (const std::unique_ptr<Step>& step : open_) {
    if (step) first_start = std::min(first_start, step->operation.start);
  }
  for (Order& order : orders_) {
    if (order.overwritten < first_start) order.SetOverwritten(Duration::min());
  }

  for (const Order::Spending& spending : std::vector(orders_.front().spent)) {
    int64_t by_all = spending.early();
    for (const Order& order : orders_) by_all = std::min(by_all, order.SpentOn(spending.group).early());
    if (by_all == 0) continue;
    unknowns_->Retire(spending.group, by_all);
    for (Order& order : orders_) {
      const auto own = std::ranges::find(order.spent, spending.group, &Order::Spending::group);
      own->total -= by_all;
      if (own->total == 0) order.spent.erase(own);
    }
  }
}

void Timeline::Remember(std::unique_ptr<Step> step) {
  if (!step->effect.writes) {
    last_read_ = std::move(step);
    return;
  }
  if (last_writes_.size() >= 2 + open_.size()) last_writes_.erase(last_writes_.begin());
  last_writes_.push_back(std::move(step));
}

Violation Timeline::Explain(const Step& stuck, const Step* stranded) const {
  std::vector<const Step*> others;
  if (last_read_) others.push_back(last_read_.get());
  for (const auto* steps : {&last_writes_, &open_, &coming_}) {
    for (const std::unique_ptr<Step>& step : *steps) {
      if (step) others.push_back(step.get());
    }
  }
  // A blind write fits anywhere: the trouble is with the operation that it would have stranded.
  const Step& culprit = stranded != nullptr && stuck.effect.blind() ? *stranded : stuck;
  return {.proven = complete_, .culprit = culprit.operation, .operations = Blame(culprit, others)};
}

}  // namespace tabletop::history
