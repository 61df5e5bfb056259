#include "engine/paxos/leader_finder.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::paxos {
namespace {

// How long the likely leader has before every replica is asked.
constexpr Duration kHeadStart = 50ms;
// A replica is asked no more often than this, and its answer is awaited this much longer than it may hold it.
constexpr Duration kAskingGap = 250ms;
constexpr Duration kShortestHold = 1s;
constexpr Duration kLongestHold = 2s;
constexpr Duration kLongestHoldInOutage = 8s;
constexpr Duration kLookoutHold = 30s;
// The voters are asked for once in so many calls, within these bounds.
constexpr int kCallsPerRoster = 30;
constexpr Duration kShortestRosterLife = 1min;
constexpr Duration kLongestRosterLife = 10min;

}  // namespace

LeaderFinder::LeaderFinder(rpc::Endpoint& endpoint, std::vector<std::string> replicas)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      book_(env_, std::move(replicas)),
      found_(env_),
      search_(env_),
      lookouts_(env_),
      roster_update_(env_) {
  TT_CHECK(!book_.addresses().empty());
}

Task<absl::Status> LeaderFinder::Find(Time deadline) {
  while (!trusted_) {
    SearchUntil(deadline);
    if (!co_await found_.Next(deadline)) co_return absl::UnavailableError("no leader was found in time");
  }
  co_return absl::OkStatus();
}

Task<absl::Status> LeaderFinder::KeepWaiting(rpc::UntypedCall& call, Ballot ballot, Time doubt_at, Time deadline) {
  for (Duration patience = kPatience; !call.answered() && env_.Now() < deadline; co_await call.Or(found_, doubt_at)) {
    if (leader_.ballot != ballot) {
      Probe<"paxos.call-outlived-leader">(env_);
      co_return absl::DeadlineExceededError("the leader changed during the call");
    }
    if (env_.Now() < doubt_at) continue;
    if (env_.Now() >= heard_ + kPatience) {
      trusted_ = false;
      SearchUntil(deadline);
    }
    patience = std::min(2 * patience, kLongestHold);
    doubt_at = std::min(env_.Now() + patience, deadline);
  }
  co_return absl::OkStatus();
}

void LeaderFinder::Learn(Ballot ballot, const absl::Status& outcome) {
  if (ballot != leader_.ballot) return;
  if (absl::IsUnavailable(outcome)) {
    trusted_ = false;
    if (const Address hint = HintOf(outcome)) likely_ = hint;
  } else if (!absl::IsDeadlineExceeded(outcome)) {
    const Duration gap = std::min(env_.Now() - heard_, kLongestRosterLife);
    const Duration life = std::clamp(kCallsPerRoster * gap, kShortestRosterLife, kLongestRosterLife);
    Trust(leader_);
    if (env_.Now() >= roster_heard_ + life && roster_update_.running() == 0) roster_update_.Spawn(UpdateRoster());
  } else if (env_.Now() >= heard_ + kPatience) {
    trusted_ = false;
  }
}

// Votes move while one leader stays in office, and its successor will be among their new holders.
Task<> LeaderFinder::UpdateRoster() { (co_await Ask(leader_.address, {})).IgnoreError(); }

void LeaderFinder::Trust(Leader leader) {
  if (!trusted_ || leader.ballot != leader_.ballot) found_.NotifyAll();
  leader_ = leader;
  trusted_ = true;
  heard_ = env_.Now();
}

// A search outlasts an impatient caller, so that its next try need not start from nothing.
void LeaderFinder::SearchUntil(Time deadline) {
  search_until_ = std::max({search_until_, deadline + kShortestHold / 2, env_.Now() + kShortestHold});
  if (search_.running() == 0) search_.Spawn(Search());
}

Task<> LeaderFinder::Search() {
  Scope asking(env_);
  asking.Spawn(AskAround());
  while (!trusted_ && env_.Now() < search_until_) co_await found_.Next(search_until_);
  search_until_ = Time::min();
}

Task<> LeaderFinder::AskAround() {
  // All of them, because names may have stopped resolving by the time that another replica leads.
  book_.RefreshAll();
  Scope asking(env_);
  asking.Spawn(AskLikely());
  co_await env_.Sleep(kHeadStart);
  for (size_t index = 0; index < book_.addresses().size(); ++index) asking.Spawn(KeepAsking(index));
  // Most doubts come of lost messages, and one more must not cost a whole hold.
  for (Duration gap = 2 * kHeadStart; gap < kShortestHold; gap += gap / 2) {
    co_await env_.Sleep(gap);
    asking.Spawn(AskLikely());
  }
  co_await asking.Join();
}

Task<> LeaderFinder::AskLikely() {
  const Address first = likely_ ? likely_ : co_await book_.Find(0);
  (co_await Ask(HintOf(co_await Ask(first, {})), {})).IgnoreError();
}

// Every replica holds a question, so the winner of an election answers at once, and the dead delay nobody. A hint may
// lead to one that has joined since this process learnt their names. In a long outage it asks more rarely, since
// the whole cluster is asking too.
Task<> LeaderFinder::KeepAsking(size_t index) {
  const Time start = env_.Now();
  const auto longest = [&] { return std::clamp((env_.Now() - start) / 16, kLongestHold, kLongestHoldInOutage); };
  for (Duration hold = kShortestHold;; hold = std::min(hold + kAskingGap, longest())) {
    const Time next = env_.Now() + kAskingGap;
    const Address hint = HintOf(co_await Ask(co_await book_.Find(index), {hold}));
    if (hint && std::ranges::count(book_.addresses(), hint) == 0) (co_await Ask(hint, {})).IgnoreError();
    co_await env_.SleepUntil(next);
  }
}

void LeaderFinder::PostLookouts() {
  if (lookouts_.running() == 0) lookouts_.Spawn(LookOut());
}

Task<> LeaderFinder::LookOut() {
  while (true) {
    const Ballot ballot = leader_.ballot;
    Scope asking(env_);
    for (size_t index = 0; index < book_.addresses().size(); ++index) asking.Spawn(LookOutAt(index));
    while (leader_.ballot == ballot) co_await found_.Next();
  }
}

Task<> LeaderFinder::LookOutAt(size_t index) {
  while (true) {
    const Time next = env_.Now() + kLongestHold;
    (co_await Ask(co_await book_.Find(index), {kLookoutHold, leader_.ballot})).IgnoreError();
    co_await env_.SleepUntil(next);
  }
}

Task<absl::Status> LeaderFinder::Ask(Address address, FindLeader question) {
  if (!address) co_return absl::UnavailableError("the replica's address is not known");
  const Duration timeout = std::max(question.hold, kShortestHold) + kAskingGap;
  CO_ASSIGN_OR_RETURN(const FindLeader::Reply reply, co_await endpoint_.Call(address, question, timeout));
  if (reply.ballot >= leader_.ballot) {
    likely_ = address;
    book_.Remember(reply.voters);
    roster_heard_ = env_.Now();
    Trust({address, reply.ballot});
  }
  co_return absl::OkStatus();
}

}  // namespace tabletop::paxos
