#pragma once

#include <absl/container/btree_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/runtime/backoff.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/seam.h"
#include "nodes/client/locator.h"
#include "nodes/client/messages.h"

namespace tabletop::client {

struct Config {
  std::vector<std::string> lock_cell;  // Its replicas' names: all that a client must know of a cluster.
  lock::Settings lock;
  Settings settings;
  std::string principal;  // Whom access lists take this client for. Servers take its word.
};

// Whether a call that failed so may have taken effect, or may yet. After any other failure it surely has not.
inline bool OutcomeUnknown(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) || absl::IsUnknown(status);
}

// Errors that are the request's own fault. Any other may pass once the cluster has recovered.
bool IsPermanent(const absl::Status& status);
absl::Status GiveUp(const absl::Status& obstacle, bool ever_sent);

// Reads and writes tables. Each row is linearizable. A call follows its row through splits, moves and failures until
// its deadline, and its error then gives the last obstacle. Any number of calls may run at once.
class Client {
 public:
  Client(rpc::Endpoint& endpoint, const Config& config);

  Env& env() const { return endpoint_.env(); }
  rpc::Endpoint& endpoint() const { return endpoint_; }
  const std::string& principal() const { return principal_; }
  lock::Client& cell() { return cell_; }
  const Settings& settings() const { return settings_; }

  // Each of `splits` starts a tablet. The families' ids are ignored. ALREADY_EXISTS if another call made the table.
  Task<absl::Status> CreateTable(std::string name, std::vector<Family> families, std::vector<std::string> splits,
                                 Time deadline);

  // A row that does not exist has no cells.
  Task<absl::StatusOr<Row>> ReadRow(std::string_view table, std::string row, ReadOptions options, Time deadline);

  // Takes effect at most once, however often it has to be sent. The root and METADATA can be read, but not changed.
  Task<absl::StatusOr<ChangeResult>> Mutate(std::string_view table, RowChange change, Time deadline);

  // These two send `request` until it gets an answer, or an error that a retry cannot cure (INVALID_ARGUMENT,
  // NOT_FOUND, ALREADY_EXISTS, FAILED_PRECONDITION, OUT_OF_RANGE or PERMISSION_DENIED). It must be safe to repeat.

  // To whichever server has `row`; the empty row is in the first tablet. It fills in `request.table`, a TableId. Each
  // try waits `work` longer than usual. A server that does not have the row must say UNAVAILABLE.
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> CallOwner(std::string_view table, std::string_view row,
                                                          Request& request, Time deadline, Duration work = 0s);
  // To whichever master is in office.
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> CallMaster(const Request& request, Time deadline);

 private:
  friend class Catalog;
  friend class Scanner;

  Task<absl::StatusOr<ChangeResult>> MutateAnyTable(std::string_view table, RowChange change, Time deadline);
  Task<absl::StatusOr<ScanRequest::Reply>> Scan(std::string_view table, ScanRequest& request, Time deadline);
  Task<absl::StatusOr<Address>> FindMaster();

  rpc::Endpoint& endpoint_;
  Settings settings_;
  std::string principal_;
  lock::Client cell_;
  Locator locator_;

  ClientId id_;
  uint64_t last_sequence_ = 0;
  absl::btree_set<uint64_t> awaited_;  // The sequences of the mutations in progress.
};

template <typename Request>
Task<absl::StatusOr<typename Request::Reply>> Client::CallOwner(std::string_view table, std::string_view row,
                                                                Request& request, Time deadline, Duration work) {
  const Time start = env().Now();
  Backoff backoff(env(), 2ms, 200ms);
  absl::Status obstacle;
  const auto meet = [&](const absl::Status& status) {
    if (env().Now() < deadline || obstacle.ok()) obstacle = status;  // A try that the deadline cut short says little.
  };
  bool ever_sent = false;
  for (Time now = start; now < deadline; now = env().Now()) {
    const Duration patience = std::max(settings_.request_timeout, (now - start) / 16);
    const Locator::Route* route = locator_.Cached(table, row);
    if (route == nullptr) {
      const absl::Status located =
          (co_await WithDeadline(env(), deadline, locator_.Locate(table, row, patience))).status();
      if (IsPermanent(located) && !ever_sent) co_return located;
      if (located.ok()) continue;
      meet(located);
    } else {
      const Address server = route->server;
      request.table = route->table;
      if constexpr (requires { request.id; }) {
        if (ever_sent && Planted<"increment-applied-twice">()) request.id.sequence = ++last_sequence_;
      }
      ever_sent = true;
      auto reply = co_await endpoint_.Call(server, request, std::min(patience + work, deadline - now));
      if (reply.ok() || IsPermanent(reply.status())) co_return reply;
      meet(reply.status());
      if (!absl::IsResourceExhausted(reply.status())) locator_.Forget(table, row, server);
    }
    co_await backoff.Pause(deadline);
  }
  co_return GiveUp(obstacle, ever_sent);
}

template <typename Request>
Task<absl::StatusOr<typename Request::Reply>> Client::CallMaster(const Request& request, Time deadline) {
  absl::Status obstacle;
  for (Backoff backoff(env(), 10ms, 200ms); env().Now() < deadline; co_await backoff.Pause(deadline)) {
    const absl::StatusOr<Address> master = co_await WithDeadline(env(), deadline, FindMaster());
    obstacle = master.status();
    if (!master.ok()) continue;
    const Duration patience = std::min(5 * settings_.request_timeout, deadline - env().Now());
    auto reply = co_await endpoint_.Call(*master, request, patience);
    if (reply.ok() || IsPermanent(reply.status())) co_return reply;
    obstacle = reply.status();
  }
  co_return GiveUp(obstacle, /*ever_sent=*/true);
}

// Reads a range of rows in order, a batch at a time. Each row is read atomically, and a row that is there throughout
// comes exactly once; the scan as a whole is not a snapshot.
class Scanner {
 public:
  // A `row_limit` of 0 is none.
  Scanner(Client& client, std::string table, KeyRange range, ReadOptions options = {}, uint64_t row_limit = 0);

  bool done() const { return done_; }
  // The next rows; none only when the scan is done. After an error it may be called again.
  Task<absl::StatusOr<std::vector<Row>>> Next(Time deadline);

 private:
  Client& client_;
  std::string table_;
  ScanRequest request_;  // Its range starts just past what the caller has received.
  uint64_t rows_left_;
  bool done_;
};

}  // namespace tabletop::client
