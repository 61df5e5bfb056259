#include "engine/paxos/leader_finder.h"

#include <algorithm>

#include "engine/paxos/redirect.h"
#include "engine/runtime/seam.h"

namespace tabletop::paxos {
namespace {

// How late a reply may be before the leader is doubted.
constexpr Duration kPatience = 300ms;
// How long the likely leader has before every replica is asked.
constexpr Duration kHeadStart = 50ms;
// A replica is asked no more often than this, and its answer is awaited this much longer than it may hold it.
constexpr Duration kAskingGap = 250ms;
constexpr Duration kShortestHold = 1s;
constexpr Duration kLongestHold = 2s;

}  // namespace

LeaderFinder::LeaderFinder(rpc::Endpoint& endpoint, std::vector<std::string> replicas)
    : endpoint_(endpoint), env_(endpoint.env()), book_(env_, std::move(replicas)), found_(env_), search_(env_) {
  TT_CHECK(book_.size() > 0);
}

Task<absl::StatusOr<LeaderFinder::Leader>> LeaderFinder::Find(Time deadline) {
  while (!trusted_) {
    SearchUntil(deadline);
    if (!co_await found_.Next(deadline)) co_return absl::UnavailableError("no leader was found in time");
  }
  co_return leader_;
}

Task<> LeaderFinder::AwaitSuccessor(Ballot ballot, Duration held, Time deadline) {
  Duration patience = kPatience;
  Time doubt_at = env_.Now() + held + patience;
  while (leader_.ballot == ballot) {
    if (co_await found_.Next(doubt_at)) continue;
    if (env_.Now() >= heard_ + kPatience) {
      trusted_ = false;
      SearchUntil(deadline);
    }
    patience = std::min(2 * patience, kLongestHold);
    doubt_at = env_.Now() + patience;
  }
  Probe<"paxos.call-outlived-leader">(env_);
}

void LeaderFinder::Learn(Ballot ballot, const absl::Status& outcome) {
  if (ballot != leader_.ballot) return;
  if (absl::IsUnavailable(outcome)) {
    trusted_ = false;
    likely_ = HintOf(outcome).value_or(likely_) % book_.size();
  } else if (!absl::IsDeadlineExceeded(outcome)) {
    Trust(leader_);
  } else if (env_.Now() >= heard_ + kPatience) {
    trusted_ = false;
  }
}

void LeaderFinder::Trust(Leader leader) {
  if (!trusted_ || leader.ballot != leader_.ballot) found_.NotifyAll();
  leader_ = leader;
  trusted_ = true;
  heard_ = env_.Now();
}

// A search outlasts an impatient caller, so that its next try need not start from nothing.
void LeaderFinder::SearchUntil(Time deadline) {
  search_until_ = std::max({search_until_, deadline, env_.Now() + kShortestHold});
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
  for (Seat seat = 0; seat < book_.size(); ++seat) book_.Refresh(seat);
  Scope asking(env_);
  asking.Spawn(AskLikely());
  co_await env_.Sleep(kHeadStart);
  for (Seat seat = 0; seat < book_.size(); ++seat) asking.Spawn(KeepAsking(seat));
  co_await asking.Join();
}

Task<> LeaderFinder::AskLikely() {
  const std::optional<Seat> hint = HintOf(co_await Ask(likely_, 0s));
  if (hint && *hint < book_.size()) (co_await Ask(*hint, 0s)).IgnoreError();
}

// Every replica holds a question, so the winner of an election answers at once, and the dead delay nobody.
Task<> LeaderFinder::KeepAsking(Seat seat) {
  for (Duration hold = kShortestHold;; hold = std::min(hold + kAskingGap, kLongestHold)) {
    const Time next = env_.Now() + kAskingGap;
    (co_await Ask(seat, hold)).IgnoreError();
    co_await env_.SleepUntil(next);
  }
}

Task<absl::Status> LeaderFinder::Ask(Seat seat, Duration hold) {
  const Address address = co_await book_.Find(seat);
  if (!address) co_return absl::UnavailableError("the replica's name does not resolve");
  const Duration timeout = std::max(hold, kShortestHold) + kAskingGap;
  CO_ASSIGN_OR_RETURN(const FindLeader::Reply reply, co_await endpoint_.Call(address, FindLeader{hold}, timeout));
  if (reply.ballot >= leader_.ballot) {
    likely_ = seat;
    Trust({address, reply.ballot});
  }
  co_return absl::OkStatus();
}

}  // namespace tabletop::paxos
