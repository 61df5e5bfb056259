// However machines fail, the takings are the sum of the sales.
#include <rapidcheck.h>

#include "scenarios/search/testbed.h"

namespace tabletop {
namespace {

void CutPower(search::Testbed& cluster) {
  faults::Fault fault = faults::Fault::Make("power-loss").value();
  RC_ASSERT(fault.Set("target", "pdu:random").ok());
  RC_ASSERT(fault.Set("at", "0ms..2ms").ok());  // During the next sale.
  RC_ASSERT(fault.Set("for", "1s").ok());
  RC_ASSERT(cluster.Inflict(fault).ok());
}

// Each sale is a price, and whether the power fails.
void TakingsAddUp(uint16_t seed, const std::vector<std::pair<uint8_t, bool>>& sales) {
  search::Testbed cluster({.seed = seed, .cluster = {.pdus = 3, .racks_per_pdu = 1, .machines_per_rack = 2}});
  RC_ASSERT(cluster.CreateTable("till", {{.name = "money"}}).ok());
  int64_t takings = 0;
  for (const auto& [price, power_fails] : sales) {
    if (power_fails) CutPower(cluster);
    takings += price;
    const auto answer = cluster.Mutate("till", {.row = "tonight", .mutations = {Increment{"money", "sum", price}}});
    RC_ASSERT(answer.ok());
    RC_ASSERT(answer->cells.front().value == EncodeCounter(takings));
  }
  RC_ASSERT(cluster.Conclude().empty());
}

}  // namespace
}  // namespace tabletop

int main() { return rc::check("takings add up", tabletop::TakingsAddUp) ? 0 : 1; }
