#include "engine/paxos/offline.h"

#include <fmt/core.h>

#include "engine/paxos/log.h"
#include "engine/paxos/store.h"

namespace tabletop::paxos {
namespace {

Task<absl::StatusOr<Image>> LoadIntact(Store& store) {
  CO_ASSIGN_OR_RETURN(Store::Loaded loaded, co_await store.Load());
  CO_RETURN_IF_ERROR(loaded.verdict);
  co_return std::move(loaded.image);
}

StoredState StateOf(const Image& image) {
  const Log log(image);
  return {.id = image.id,
          .voter = log.roster().IsVoter(image.id),
          .voters = log.roster().voters,
          .strength = log.roster().strength,
          .promised = image.tail.promised.ballot,
          .snapshot = log.snapshot()->last.slot,
          .committed = log.committed(),
          .last = log.last()};
}

// By the wall clock, so that of two replicas that were forced without knowing of each other, the later prevails.
Era EraAfter(Era era, WallTime now) {
  const int64_t seconds = std::chrono::floor<std::chrono::seconds>(now.time_since_epoch()).count();
  return std::max<int64_t>(era + 1, std::min<int64_t>(seconds, UINT32_MAX - UINT16_MAX));
}

}  // namespace

Task<absl::StatusOr<StoredState>> Inspect(Env& env, rpc::ClusterId cluster, std::string group) {
  Store store(env, {cluster.value, std::move(group)});
  CO_ASSIGN_OR_RETURN(const Image image, co_await LoadIntact(store));
  co_return StateOf(image);
}

std::string DescribeRisk(const StoredState& state) {
  std::string risk = fmt::format(
      "This replica's log ends at slot {}. Any change that the group acknowledged after that is lost for good, and "
      "every other replica discards its state when it hears from this one.",
      state.last.slot);
  if (state.last.slot > state.committed) {
    risk += fmt::format(" Slots {} to {} may never have been acknowledged, and take effect all the same.",
                        state.committed + 1, state.last.slot);
  }
  if (!state.voter) risk += " It has no vote, so it may be far behind; choose a voter if any is left.";
  return risk;
}

Task<absl::StatusOr<StoredState>> ForceSoleVoter(Env& env, rpc::ClusterId cluster, std::string group) {
  Store store(env, {cluster.value, std::move(group)});
  CO_ASSIGN_OR_RETURN(Image image, co_await LoadIntact(store));
  StoredState before = StateOf(image);
  if (before.strength == 0) co_return absl::NotFoundError("it has received none of the group's log; choose another");

  const Ballot ballot = FirstBallotOf(EraAfter(EraOf(before.promised), env.WallNow()));
  image.tail.promised.ballot = ballot;
  image.tail.entries.push_back({.ballot = ballot, .roster = Roster{before.strength, {{image.id}}}});
  image.tail.committed = before.last.slot + 1;
  CO_RETURN_IF_ERROR(co_await store.Save(std::move(image)));
  co_return before;
}

}  // namespace tabletop::paxos
