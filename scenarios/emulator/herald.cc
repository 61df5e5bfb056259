#include "scenarios/emulator/herald.h"

#include <fmt/core.h>

#include <ostream>

#include "engine/console/text.h"
#include "faults/events.h"

namespace tabletop::emulator {

void Herald::Say(Time now, std::string_view news) const {
  out_ << fmt::format("{:>7}  {}\n", Rounded(now - origin_.value_or(now)), Printable(news)) << std::flush;
}

void Herald::OnEvent(Time now, const sim::Process& /*process*/, const Event& event) {
  if (const auto* struck = event.As<faults::FaultStruck>()) {
    Say(now, fmt::format("{} strikes {} ({})", struck->kind, struck->target,
                         Counted(std::ssize(struck->machines), "machine")));
  } else if (const auto* lifted = event.As<faults::FaultLifted>()) {
    Say(now, fmt::format("{} of {} ends", lifted->kind, lifted->target));
  } else if (const auto* excess = event.As<faults::BudgetExceeded>()) {
    Say(now, fmt::format("the faults have passed what the cluster can bear: {}", excess->reason));
  }
}

}  // namespace tabletop::emulator
