#include "scenarios/history/order.h"

#include <algorithm>

namespace tabletop::history {

int64_t Order::TotalSpent() const {
  int64_t total = 0;
  for (const Spending& spending : spent) total += spending.total;
  return total;
}

Order::Spending Order::SpentOn(const Unknowns::Group& group) const {
  const auto found = std::ranges::lower_bound(spent, group, {}, &Spending::group);
  return found != spent.end() && found->group == group ? *found : Spending{group};
}

bool Order::Spend(const Unknowns& unknowns, const Unknowns::Group& group, Duration time) {
  auto spending = std::ranges::lower_bound(spent, group, {}, &Spending::group);
  if (spending == spent.end() || spending->group != group) spending = spent.insert(spending, {group});
  // Late members go first: the early ones are the more use, as only they can be slipped in.
  const int64_t started = unknowns.Started(group, time);
  const int64_t early = unknowns.Started(group, overwritten);
  if (time == overwritten && spending->early() >= early) return false;
  if (time > overwritten && spending->total >= started) return false;
  if (spending->late < started - early) ++spending->late;
  ++spending->total;
  return true;
}

void Order::SetOverwritten(Duration time) {
  overwritten = time;
  for (Spending& spending : spent) spending.late = 0;
}

bool Order::HasAsMuchLeftAs(const Order& other) const {
  if (overwritten < other.overwritten || spent.size() > other.spent.size() || !read.Includes(other.read)) return false;
  if (!written.Includes(other.written) || !other.written.Includes(written)) return false;
  return std::ranges::all_of(spent, [&](const Spending& mine) {
    const Spending theirs = other.SpentOn(mine.group);
    return mine.total <= theirs.total && mine.early() <= theirs.early();
  });
}

}  // namespace tabletop::history
