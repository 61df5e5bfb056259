#include "engine/paxos/replica.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/paxos/driver.h"
#include "engine/paxos/events.h"
#include "engine/paxos/redirect.h"

namespace tabletop::paxos {
namespace {

absl::Status CheckSeat(const Group& group, Seat seat) {
  if (seat < group.replicas.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("group {} lists {} replicas and this is number {}; count from 0",
                                                Quote(group.name), group.replicas.size(), seat));
}

Task<absl::StatusOr<FindLeader::Reply>> AnswerWhenLeading(Driver& driver, FindLeader request) {
  if (request.diagnose && driver.disk_full()) co_return absl::ResourceExhaustedError("its disk is full");
  const Time deadline = driver.env().Now() + std::min(request.hold, FindLeader::kLongestHold);
  while (!driver.leading() || driver.term() <= request.after) {
    if (!co_await driver.term_changed().Next(deadline)) co_return driver.Redirect();
  }
  co_return FindLeader::Reply{driver.term(), driver.voters()};
}

}  // namespace

Task<absl::Status> Format(Env& env, rpc::ClusterId cluster, Group group, Seat seat) {
  CO_RETURN_IF_ERROR(CheckSeat(group, seat));
  const Seat strength = group.replicas.size() - group.spares;
  if (strength == 0 || strength > kMaxSeats) {
    co_return absl::InvalidArgumentError(
        fmt::format("group {} lists {} replicas, of which {} are spares; leave 1 to {} to vote", Quote(group.name),
                    group.replicas.size(), group.spares, kMaxSeats));
  }
  Store store(env, {cluster.value, group.name});
  CO_ASSIGN_OR_RETURN(const Store::Loaded existing, co_await store.Load());
  if (!absl::IsNotFound(existing.verdict)) {
    co_return absl::AlreadyExistsError(fmt::format(
        "this disk already holds a replica of group {}; start it, or format an empty directory", Quote(group.name)));
  }
  const Image image = seat < strength ? Image::Founding(seat, strength) : Image::Blank(env.random());
  CO_RETURN_IF_ERROR(co_await store.Save(image));
  if (seat < strength) {
    env.Emit(VoterStored{group.name, seat, strength, image.id});
  } else {
    env.Emit(IdentityAbandoned{group.name, seat, image.id, "it starts as a spare"});
  }
  co_return absl::OkStatus();
}

Replica::Replica(rpc::Endpoint& endpoint, Group group, Seat seat, const Settings& settings, StateMachine& machine) {
  TT_CHECK(CheckSeat(group, seat).ok());
  driver_ = std::make_unique<Driver>(endpoint, std::move(group), seat, settings, machine);
}

Replica::~Replica() = default;

Task<> Replica::Run() {
  rpc::Service service(driver_->endpoint());
  service.Serve<FindLeader>([this](FindLeader request) { return AnswerWhenLeading(*driver_, request); });
  service.Serve<AskPast>([this](AskPast) { return driver_->TellPast(); });
  co_await driver_->Run();
}

Task<absl::StatusOr<std::string>> Replica::Propose(std::string command) { return driver_->Propose(std::move(command)); }

bool Replica::leading() const { return driver_->leading(); }

Ballot Replica::ballot() const { return driver_->term(); }

Signal& Replica::leadership_changed() { return driver_->term_changed(); }

absl::Status Replica::CheckLeading() const { return leading() ? absl::OkStatus() : Redirect(); }

absl::Status Replica::Redirect() const { return driver_->Redirect(); }

Task<> Replica::WhileLeading(std::function<Task<>(Ballot)> term) {
  while (true) {
    const Ballot current = ballot();
    Scope scope(driver_->env());
    if (current) scope.Spawn(term(current));
    while (ballot() == current) co_await leadership_changed().Next();
  }
}

}  // namespace tabletop::paxos
