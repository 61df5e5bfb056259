#include "engine/paxos/replica.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/paxos/driver.h"
#include "engine/paxos/events.h"
#include "engine/paxos/redirect.h"

namespace tabletop::paxos {
namespace {

absl::Status CheckSeat(const Group& group, Seat seat) {
  if (seat < group.replicas.size() && group.replicas.size() <= kMaxSeats) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("group {} lists {} replicas and this is number {}; list 1 to {}, and count from 0", Quote(group.name),
                  group.replicas.size(), seat, kMaxSeats));
}

Task<absl::StatusOr<FindLeader::Reply>> AnswerWhenLeading(Driver& driver, FindLeader request) {
  const Time deadline = driver.env().Now() + std::min(request.hold, FindLeader::kLongestHold);
  while (!driver.leading()) {
    if (!co_await driver.term_changed().Next(deadline)) co_return driver.Redirect();
  }
  co_return FindLeader::Reply{driver.term()};
}

}  // namespace

Task<absl::Status> Format(Env& env, rpc::ClusterId cluster, Group group, Seat seat) {
  CO_RETURN_IF_ERROR(CheckSeat(group, seat));
  const Seat seats = group.replicas.size();
  Store store(env, {cluster.value, group.name, seat, seats});
  CO_ASSIGN_OR_RETURN(const Store::Loaded existing, co_await store.Load());
  if (!absl::IsNotFound(existing.verdict)) {
    co_return absl::AlreadyExistsError(fmt::format(
        "this disk already holds a replica of group {}; start it, or format an empty directory", Quote(group.name)));
  }
  const Image image = Image::Founding(seat, seats);
  CO_RETURN_IF_ERROR(co_await store.Save(image, {}));
  env.Emit(VoterStored{group.name, seat, seats, image.id});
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
