#include "engine/paxos/address_book.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::paxos {

AddressBook::AddressBook(Env& env, std::vector<std::string> names)
    : env_(env),
      names_(std::move(names)),
      addresses_(names_.size()),
      next_lookup_(names_.size(), env.Now()),
      looked_up_(env),
      lookups_(env) {}

void AddressBook::Remember(const std::vector<Member>& members) {
  addresses_.resize(names_.size());
  for (const Member& member : members) {
    if (member.address && std::ranges::count(addresses_, member.address) == 0) addresses_.push_back(member.address);
  }
}

void AddressBook::RefreshAll() {
  for (Seat seat = 0; seat < names_.size(); ++seat) Refresh(seat);
}

void AddressBook::Refresh(Seat seat) {
  if (env_.Now() >= next_lookup_[seat]) lookups_.Spawn(LookUp(seat));
}

Task<Address> AddressBook::Find(size_t index) {
  if (index < names_.size()) {
    Refresh(index);
    while (!addresses_[index] && next_lookup_[index] == kNever) co_await looked_up_.Next();
  }
  co_return index < addresses_.size() ? addresses_[index] : Address{};
}

Task<> AddressBook::LookUp(Seat seat) {
  next_lookup_[seat] = kNever;
  const absl::StatusOr<Address> found = co_await env_.Resolve(names_[seat]);
  if (found.ok()) {
    addresses_[seat] = *found;
  } else if (addresses_[seat]) {
    Probe<"paxos.address-outlived-name">(env_);
  }
  next_lookup_[seat] = env_.Now() + (addresses_[seat] ? 10s : 250ms);
  looked_up_.NotifyAll();
}

}  // namespace tabletop::paxos
