#pragma once

#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {

// Each row is a seat. Buyers race to claim the free ones, and now and then a booking is cancelled.
class Booking : public Workload {
 public:
  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.push_back({"cancellations", Bounded{&cancellations_, 0, 1}});
    return keys;
  }

  Task<> Step(Actor& actor) const override {
    const int64_t seat = actor.PickRow();
    if (actor.random().Chance(cancellations_)) co_return co_await DeleteCell(actor, seat);
    const std::string buyer = actor.NewLabel();
    const Condition is_free = {kFamily, kColumn, std::nullopt};
    co_await actor.CompareAndSet(seat, std::nullopt, buyer, is_free, SetTo(Fill(buyer, options.value_size)));
  }

 private:
  double cancellations_ = 0.1;
};

}  // namespace tabletop::workloads
