#pragma once

#include <cstddef>
#include <map>
#include <utility>

namespace tabletop::page {

// Of all that it is offered, the few that rank highest. Among equals the earlier stay.
template <typename Rank, typename Item>
class Greatest {
 public:
  explicit Greatest(size_t most) : most_(most) {}

  bool Takes(Rank rank) const { return items_.size() < most_ || rank > items_.begin()->first; }
  void Offer(Rank rank, const Item& item) {
    if (!Takes(rank)) return;
    items_.emplace_hint(items_.lower_bound(rank), rank, item);
    if (items_.size() > most_) items_.erase(items_.begin());
  }

  // The lowest first.
  const std::multimap<Rank, Item>& items() const { return items_; }

 private:
  size_t most_;
  std::multimap<Rank, Item> items_;
};

}  // namespace tabletop::page
