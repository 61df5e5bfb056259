#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

class Register : public Workload {
  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.5)) {
      co_await actor.Read(row);
    } else {
      co_await WriteOrDeleteCell(actor, row);
    }
  }
};

}  // namespace

std::unique_ptr<Workload> NewRegister() { return New<Register>(); }

}  // namespace tabletop::workloads
