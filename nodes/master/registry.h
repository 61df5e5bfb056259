#pragma once

#include "engine/runtime/seam.h"
#include "nodes/client/admin_events.h"
#include "nodes/master/receipts.h"

namespace tabletop::master {

// The master's writes to the lock cell's directory. All are conditional, so a deposed master's do no harm.
class Registry {
 public:
  explicit Registry(lock::Client& cell) : cell_(cell) {}

  // A ticket is also the id of the table or snapshot that its request creates.
  Task<absl::StatusOr<Ticket>> IssueTicket();
  Task<absl::StatusOr<Ticket>> LastTicket();

  // ABORTED if the entry has changed since it was read. Otherwise it is brought up to the new generation.
  template <typename Value>
  Task<absl::Status> Store(client::Entry<Value>& entry) {
    Env& env = cell_.env();
    if (Nudged<"master.slow-store">()) co_await env.Sleep(env.random().Between(0ms, 300ms));
    CO_ASSIGN_OR_RETURN(entry.generation, co_await cell_.Write(entry.Path(), EncodeRecord(entry, client::kEntryFormat),
                                                               entry.generation));
    env.Emit(client::EntryStored{entry.Path()});
    co_return absl::OkStatus();
  }

  // Removes the entry's file if it holds nothing but expired receipts.
  template <typename Value>
  Task<absl::Status> RemoveIfSpent(client::Entry<Value>& entry, Ticket last) {
    DropExpired(entry.receipts, last);
    if (entry.value || !entry.receipts.empty()) co_return absl::OkStatus();
    co_return co_await cell_.Remove(entry.Path(), entry.generation);
  }

 private:
  struct Counter {
    Ticket last;
    TT_FIELDS(last);

    uint64_t generation = 0;
  };

  Task<absl::StatusOr<Counter>> ReadCounter();

  lock::Client& cell_;
  Semaphore issuing_{cell_.env(), 1};
};

}  // namespace tabletop::master
