#include "scenarios/spec/shipped.h"

namespace tabletop::spec {

std::span<const ShippedScenario> Shipped() {
  static constexpr ShippedScenario kShipped[] = {
#include "shipped.inc"
  };
  return kShipped;
}

}  // namespace tabletop::spec
