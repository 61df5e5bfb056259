#include "engine/paxos/redirect.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

namespace tabletop::paxos {
namespace {

constexpr std::string_view kHintPrefix = "not the leader; try address ";

}  // namespace

absl::Status MakeRedirect(Address leader) {
  if (!leader) return absl::UnavailableError("not the leader, and none is known");
  return absl::UnavailableError(fmt::format("{}{}", kHintPrefix, leader.value));
}

Address HintOf(const absl::Status& status) {
  Address leader;
  const bool hinted = MessageOf(status).starts_with(kHintPrefix) &&
                      absl::SimpleAtoi(status.message().substr(kHintPrefix.size()), &leader.value);
  return hinted ? leader : Address{};
}

}  // namespace tabletop::paxos
