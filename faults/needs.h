#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "faults/fault.h"
#include "faults/services.h"

namespace tabletop::faults {

// A key of a fault that names a role, a process or an event of one service.
struct Need {
  std::string_view key;
  std::string value;
  Service service = Service::kTables;
};

// The first for want of which the fault would never strike, or would strike nothing.
std::optional<Need> FindUnmetNeed(const Fault& fault, Services running);

}  // namespace tabletop::faults
