// What a replica tells a client about who leads, and whether any has.
#pragma once

#include <string_view>
#include <vector>

#include "engine/paxos/group.h"
#include "engine/runtime/fields.h"
#include "engine/runtime/status.h"

namespace tabletop::paxos {

// "Do you lead, in a term later than `after`?" A replica that does not waits up to `hold` in case it is elected, and
// then redirects.
struct FindLeader {
  static constexpr std::string_view kName = "paxos.FindLeader";
  static constexpr Duration kLongestHold = 1min;
  struct Reply {
    Ballot ballot;
    std::vector<Member> voters;
    TT_FIELDS(ballot, voters);
  };
  Duration hold{};
  Ballot after;
  bool diagnose = false;  // A replica that has no room to save its log then gives RESOURCE_EXHAUSTED instead.
  TT_FIELDS(hold, after, diagnose);
};

// "Has your group ever got under way?" The answer outlasts elections and restarts, as a leader's does not. UNAVAILABLE
// until the replica has read its disk.
struct AskPast {
  static constexpr std::string_view kName = "paxos.AskPast";
  struct Reply {
    bool has_run = false;
    TT_FIELDS(has_run);
  };
  TT_FIELDS();
};

absl::Status MakeRedirect(Address leader);
// The address that MakeRedirect was given, or zero if `status` did not come from there.
Address HintOf(const absl::Status& status);

}  // namespace tabletop::paxos
