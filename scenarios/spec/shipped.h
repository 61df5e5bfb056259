#pragma once

#include <span>
#include <string_view>

namespace tabletop::spec {

struct ShippedScenario {
  std::string_view name;  // "pdu-loss".
  std::string_view text;
};

// The files scenarios/*.toml as they were when the program was built, by name.
std::span<const ShippedScenario> Shipped();

}  // namespace tabletop::spec
