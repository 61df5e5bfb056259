#include "tests/engine/paxos/simulated_group.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/rpc/service.h"
#include "engine/runtime/seam.h"

namespace tabletop::paxos {

class SimulatedGroup::WordList final : public StateMachine {
 public:
  std::string Apply(std::string_view command, Ballot /*ballot*/) override {
    words.emplace_back(command);
    return std::to_string(words.size());
  }
  std::string Snapshot() const override { return Encode(*this); }
  absl::Status Restore(std::string_view snapshot) override {
    ASSIGN_OR_RETURN(*this, Decode<WordList>(snapshot));
    return absl::OkStatus();
  }

  std::vector<std::string> words;
  TT_FIELDS(words);
};

SimulatedGroup::SimulatedGroup(uint64_t seed, const Settings& settings, std::vector<uint32_t> pdus)
    : settings_(settings),
      pdus_(std::move(pdus)),
      simulator_(seed, {size(), 1, 1}),
      client_(test::AddClient(simulator_)),
      load_(client_.env()) {
  simulator_.AddObserver(*this);
  group_.spares = size() - kSeats;
  for (Seat seat = 0; seat < size(); ++seat) group_.replicas.push_back(sim::NameOf(seat, "replica"));
  for (Seat seat = 0; seat < size(); ++seat) {
    simulator_.AddProcess(seat, "replica", [this, seat](Env& env) { return RunReplica(env, seat); });
  }
  finder_.emplace(endpoint_.emplace(client_.env(), kCluster), group_.replicas);
  AwaitLeader();
}

std::vector<std::string> SimulatedGroup::NamesOf(const std::vector<Seat>& seats) const {
  std::vector<std::string> names;
  names.reserve(seats.size());
  for (const Seat seat : seats) names.push_back(group_.replicas[seat]);
  return names;
}

void SimulatedGroup::SetPeers(Seat seat, const std::vector<Seat>& peers) {
  views_[seat] = {group_.name, std::vector(seat + 1, group_.replicas[seat])};
  std::ranges::copy(NamesOf(peers), std::back_inserter(views_[seat].replicas));
}

void SimulatedGroup::SetClientNames(const std::vector<Seat>& seats) { finder_.emplace(*endpoint_, NamesOf(seats)); }

absl::StatusOr<StoredState> SimulatedGroup::RunOffline(Seat seat, Tool tool) {
  std::optional<absl::StatusOr<StoredState>> result;
  errands_[seat] = [&](Env& env) { return Into(result, tool(env, kCluster, group_.name)); };
  process(seat).Kill();
  TT_CHECK(test::Eventually(simulator_, [&] { return result.has_value(); }));
  return *result;
}

void SimulatedGroup::ForgetAfter(uint64_t length, Slot last_slot) {
  acknowledged_.erase(acknowledged_.upper_bound(length), acknowledged_.end());
  forced_after_ = last_slot;
  voters_.clear();
  retired_.clear();
  last_retirement_ = 0;
}

Task<> SimulatedGroup::RunReplica(Env& env, Seat seat) {
  if (const auto errand = errands_.extract(seat)) co_return co_await errand.mapped()(env);
  if (process(seat).starts() == 1) CO_ASSERT_OK(co_await Format(env, kCluster, group_, seat));
  rpc::Endpoint endpoint(env, clusters_[seat]);
  WordList list;
  Settings settings = settings_;
  settings.location = {pdus_[seat], seat, seat};
  Replica replica(endpoint, views_.contains(seat) ? views_[seat] : group_, seat, settings, list);
  live_[seat] = {&replica, &list.words};
  const absl::Cleanup gone = [&] { live_[seat] = {}; };
  Scope scope(env);
  scope.Spawn(replica.WhileLeading([&](Ballot) { return Serve(endpoint, replica, list); }));
  co_await replica.Run();
}

Task<> SimulatedGroup::Serve(rpc::Endpoint& endpoint, Replica& replica, const WordList& list) {
  rpc::Service service(endpoint);
  service.Serve<AddWord>([&](AddWord request) -> Task<absl::StatusOr<AddWord::Reply>> {
    if (request.hold > 0s) co_await endpoint.env().Sleep(request.hold);
    CO_RETURN_IF_ERROR(replica.CheckLeading());
    Expect(std::ranges::count_if(live_, &Live::Leading) == 1, "one replica leads at a time");
    if (!request.word) co_return AddWord::Reply{list.words.size()};
    CO_ASSIGN_OR_RETURN(const std::string length, co_await replica.Propose(*request.word));
    co_return AddWord::Reply{std::stoull(length)};
  });
  co_await endpoint.env().Sleep(kForever);
}

std::optional<Seat> SimulatedGroup::Leader() const {
  const auto found = std::ranges::find_if(live_, &Live::Leading);
  return found == live_.end() ? std::nullopt : std::optional<Seat>(found - live_.begin());
}

Seat SimulatedGroup::AwaitLeader() {
  EXPECT_TRUE(test::Eventually(simulator_, [&] { return Leader().has_value(); }, 1min));
  return Leader().value_or(0);
}

absl::StatusOr<AddWord::Reply> SimulatedGroup::Call(const AddWord& request, Duration timeout) {
  return test::Await(client_, finder_->Call(request, timeout, request.hold));
}

bool SimulatedGroup::HasRun(Seat seat) {
  const auto ask = [&]() -> Task<bool> {
    co_return (co_await endpoint_->Call(process(seat).address(), AskPast{}, 1s)).value().has_run;
  };
  return test::Await(client_, ask());
}

Task<bool> SimulatedGroup::Try(bool write) {
  AddWord request;
  if (write) request.word = "word " + std::to_string(++tries_);
  const uint64_t known = acknowledged_.empty() ? 0 : acknowledged_.rbegin()->first;
  const absl::StatusOr<AddWord::Reply> reply = co_await finder_->Call(request, 5s);
  if (!reply.ok()) co_return false;
  Expect(reply->length >= known + write, "an acknowledged word is never lost");
  if (write) acknowledged_.emplace(reply->length, *request.word);
  co_return true;
}

Duration SimulatedGroup::Write() {
  const Time start = simulator_.Now();
  while (!test::Await(client_, Try(true)) && simulator_.Now() < start + 1min) simulator_.RunFor(10ms);
  return simulator_.Now() - start;
}

Task<> SimulatedGroup::Load(Duration gap) {
  Env& env = client_.env();
  while (true) {
    co_await env.Sleep(env.random().Exponential(gap));
    co_await Try(env.random().Chance(0.7));
  }
}

void SimulatedGroup::StartLoad(Duration gap) {
  test::RunIn(client_, [&](Env&) -> Task<> {
    for (int caller = 0; caller < 3; ++caller) load_.Spawn(Load(3 * gap));
    co_return;
  });
}

void SimulatedGroup::Settle() {
  load_.Cancel();
  EXPECT_LT(Write(), 15s);
  const auto complete = [&](Seat seat) {
    return live_[seat].words != nullptr && live_[seat].words->size() >= acknowledged_.rbegin()->first;
  };
  ASSERT_TRUE(test::Eventually(
      simulator_, [&] { return voters_.size() == kSeats && std::ranges::all_of(voters_, complete); }, 30s))
      << trail_;
  for (const Seat seat : voters_) {
    for (const auto& [length, word] : acknowledged_) ASSERT_EQ((*live_[seat].words)[length - 1], word);
  }
  EXPECT_EQ(violation_, "");
}

void SimulatedGroup::WipeDisk(Seat seat) {
  voters_.erase(seat);
  machine(seat).BreakDisk();
  machine(seat).ReplaceDisk();
}

void SimulatedGroup::Corrupt(Seat seat, std::string_view prefix, Random& random) {
  voters_.erase(seat);
  process(seat).Kill();
  for (const auto& [name, file] : process(seat).directory().files()) {
    if (!name.starts_with(prefix) || file->size() == 0) continue;
    file->Rot(random.Below((file->size() - 1) / kSectorSize + 1), random);
  }
}

void SimulatedGroup::OnEvent(Time now, const sim::Process& process, const Event& event) {
  if (!event.As<SlotApplied>() && !event.As<SlotAcknowledged>() && !event.As<ProbeReached>()) {
    trail_ += fmt::format("{} {} {} {}\n", Describe(now), process.full_name(), event.name(), event.Describe());
  }
  if (const auto* applied = event.As<SlotApplied>()) {
    if (forced_after_ && applied->slot > forced_after_) return;
    Expect(hashes_.emplace(applied->slot, applied->hash).first->second == applied->hash, "a slot has one value");
  } else if (const auto* said = event.As<SlotAcknowledged>()) {
    words_given_[said->member] = std::max(words_given_[said->member], {said->ballot, said->slot});
  } else if (const auto* recovered = event.As<ReplicaRecovered>()) {
    Expect(std::pair(recovered->promised, recovered->last_slot) >= words_given_[recovered->member],
           "a member keeps what it acknowledged");
  } else if (const auto* stored = event.As<VoterStored>()) {
    if (retired_.contains(stored->member)) return;
    voters_.insert(stored->seat);
    holders_[stored->seat] = stored->member;
  } else if (const auto* retired = event.As<VoterRetired>()) {
    if (retired->slot <= last_retirement_) return;
    last_retirement_ = retired->slot;
    retired_.insert(retired->member);
    retired_.erase(retired->heir);
    std::erase_if(voters_, [&](Seat seat) { return holders_[seat] == retired->member; });
  } else if (const auto* probe = event.As<ProbeReached>()) {
    ++counts_[probe->probe];
  } else {
    ++counts_[std::string(event.name())];
  }
}

void SimulatedGroup::Expect(bool holds, const char* promise) {
  if (!holds && violation_.empty()) violation_ = promise;
}

}  // namespace tabletop::paxos
