#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>
#include <utility>

#include "engine/runtime/event.h"
#include "nodes/lock/client/node.h"
#include "sim/process.h"

namespace tabletop::checks {

// Which processes believe that they have a session with the lock cell, and until when.
class Leases {
 public:
  struct Lease {
    const sim::Process* owner = nullptr;
    Time until;           // By the owner's clock.
    bool lapsed = false;  // It had run out before its latest renewal.

    // How much longer its owner will act on it, if that is positive.
    Duration Left() const;
  };

  void Observe(const sim::Process& process, const Event& event);
  void ObserveEnd(const sim::Process& process);

  // Null once its owner has given it up, or ended.
  const Lease* Find(lock::SessionId session) const;
  // Null unless its owner would act on it now.
  const Lease* Held(lock::SessionId session) const;
  // In no order.
  const absl::flat_hash_map<lock::SessionId, Lease>& all() const { return leases_; }

 private:
  absl::flat_hash_map<lock::SessionId, Lease> leases_;
  std::set<std::pair<Address, lock::SessionId>> by_owner_;
};

}  // namespace tabletop::checks
