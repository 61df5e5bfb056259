#pragma once

#include <absl/container/btree_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/runtime/backoff.h"
#include "engine/runtime/scope.h"
#include "nodes/client/locator.h"
#include "nodes/client/messages.h"
#include "nodes/client/pursuit.h"
#include "nodes/client/scanner.h"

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

class Courier;
struct FirstTry;

// Reads and writes tables. Each row is linearizable. A call follows its row through splits, moves and failures until
// its deadline, and its error then gives the last obstacle. Any number of calls may run at once. A table is named
// anew by each call, so one that has been dropped gives NOT_FOUND, and one made again under its name is the new one.
//
// A call that lacks any of the access that it needs gives PERMISSION_DENIED, and does nothing:
//   - a read needs to read the families that its options name, or all of them if they name none;
//   - a mutation needs to write its family, or all of them for DeleteRow; both of a change's lists count;
//   - a Condition, Increment or Append also needs to read its family, and a predicate all of them.
class Client {
 public:
  Client(rpc::Endpoint& endpoint, const Config& config);

  Env& env() const { return endpoint_.env(); }
  rpc::Endpoint& endpoint() const { return endpoint_; }
  const std::string& principal() const { return principal_; }
  lock::Client& cell() { return cell_; }
  const Settings& settings() const { return settings_; }

  // A row that does not exist has no cells. FAILED_PRECONDITION past kMaxRowSize. For many rows, use a Scanner.
  Task<absl::StatusOr<Row>> ReadRow(std::string_view table, std::string row, ReadOptions options, Time deadline);

  // Takes effect at most once, however often it has to be sent. The root and METADATA can be read, but not changed.
  Task<absl::StatusOr<ChangeResult>> Mutate(std::string_view table, RowChange change, Time deadline);

  // Each change is atomic, takes effect at most once, and gets the status that Mutate would give it. They apply in any
  // order, even on one row. A batch with more than kMaxMutations mutations in all is refused whole.
  Task<std::vector<absl::Status>> MutateRows(std::string_view table, std::vector<RowChange> changes, Time deadline);

  // Deletes every row of the range that is there throughout the call. It is not atomic across rows, so after an error
  // some may be gone. It needs to read and write every family.
  Task<absl::Status> DeleteRange(std::string_view table, KeyRange range, Time deadline);
  // The same for the rows whose keys begin with `prefix`, which may not be empty.
  Task<absl::Status> DeletePrefix(std::string_view table, std::string prefix, Time deadline);

  // Ascending keys: the end of each tablet, and others within it about `spacing` bytes apart. The last is empty, and
  // stands for the table's end. It needs to read every family.
  Task<absl::StatusOr<std::vector<KeySample>>> SampleKeys(std::string_view table, Time deadline,
                                                          ByteCount spacing = 64 * kMiB);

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
  friend class BulkWrite;
  friend class Catalog;
  friend class Scanner;

  // With a courier, the result has no cells. It goes on from `first`, if that try has been made already.
  Task<absl::StatusOr<ChangeResult>> MutateAnyTable(std::string_view table, RowChange change, Time deadline,
                                                    Courier* courier = nullptr, const FirstTry* first = nullptr);
  // It is in `awaited_` until the caller takes it out.
  uint64_t IssueSequence();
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
  for (Pursuit pursuit(locator_, table, {row}, deadline);;) {
    if (!pursuit.AimFromCache()) CO_RETURN_IF_ERROR(co_await pursuit.Aim());
    request.table = pursuit.route().table;
    auto reply = co_await endpoint_.Call(pursuit.route().server, request, pursuit.Patience(work));
    if (reply.ok() || IsPermanent(reply.status())) co_return reply;
    co_await pursuit.Retreat(reply.status());
  }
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

}  // namespace tabletop::client
