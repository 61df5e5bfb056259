#include "engine/paxos/redirect.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

namespace tabletop::paxos {
namespace {

constexpr std::string_view kHintPrefix = "not the leader; try replica ";

}  // namespace

absl::Status MakeRedirect(std::optional<Seat> leader) {
  if (!leader) return absl::UnavailableError("not the leader, and none is known");
  return absl::UnavailableError(fmt::format("{}{}", kHintPrefix, *leader));
}

std::optional<Seat> HintOf(const absl::Status& status) {
  Seat seat = 0;
  const bool hinted = MessageOf(status).starts_with(kHintPrefix) &&
                      absl::SimpleAtoi(status.message().substr(kHintPrefix.size()), &seat);
  return hinted ? std::optional(seat) : std::nullopt;
}

}  // namespace tabletop::paxos
