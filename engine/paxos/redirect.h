// What a replica tells a client about who leads.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/paxos/group.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop::paxos {

// "Do you lead?" A replica that does not waits up to `hold` in case it is elected, and then redirects.
struct FindLeader {
  static constexpr std::string_view kName = "paxos.FindLeader";
  static constexpr Duration kLongestHold = 10s;
  struct Reply {
    Ballot ballot;
    std::vector<Member> voters;
    TT_FIELDS(ballot, voters);
  };
  Duration hold{};
  TT_FIELDS(hold);
};

absl::Status MakeRedirect(std::optional<Seat> leader);
// The seat that MakeRedirect was given, if `status` came from there.
std::optional<Seat> HintOf(const absl::Status& status);

}  // namespace tabletop::paxos
