#pragma once

#include <absl/container/btree_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "engine/model/mutation.h"
#include "nodes/client/locator.h"
#include "nodes/client/messages.h"

namespace tabletop::client {

struct Config {
  std::vector<std::string> lock_cell;  // Its replicas' names: all that a client must know of a cluster.
  lock::Settings lock;
  Settings settings;
};

// Whether a call that failed so may have taken effect, or may yet. After any other failure it surely has not.
inline bool OutcomeUnknown(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) || absl::IsUnknown(status);
}

// Reads and writes tables. Each row is linearizable. A call follows its row through splits, moves and failures until
// its deadline, and its error then gives the last obstacle. Any number of calls may run at once.
class Client {
 public:
  Client(rpc::Endpoint& endpoint, const Config& config);

  Env& env() const { return endpoint_.env(); }
  lock::Client& cell() { return cell_; }
  const Settings& settings() const { return settings_; }

  // Each of `splits` starts a tablet. The families' ids are ignored. ALREADY_EXISTS if another call made the table.
  Task<absl::Status> CreateTable(std::string name, std::vector<Family> families, std::vector<std::string> splits,
                                 Time deadline);

  // A row that does not exist has no cells.
  Task<absl::StatusOr<Row>> ReadRow(std::string_view table, std::string row, ReadOptions options, Time deadline);

  // Takes effect at most once, however often it has to be sent. The root and METADATA can be read, but not changed.
  Task<absl::StatusOr<ChangeResult>> Mutate(std::string_view table, RowChange change, Time deadline);

 private:
  friend class Catalog;
  friend class Scanner;

  // Sends `request` to whichever server has `row` until one gives an answer, or an error that a retry cannot cure.
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> CallOwner(std::string_view table, std::string_view row,
                                                          Request& request, Time deadline);
  Task<absl::StatusOr<ChangeResult>> MutateAnyTable(std::string_view table, RowChange change, Time deadline);
  Task<absl::StatusOr<ScanRequest::Reply>> Scan(std::string_view table, ScanRequest& request, Time deadline);
  Task<absl::Status> CallMaster(const CreateTableRequest& request);

  rpc::Endpoint& endpoint_;
  Settings settings_;
  lock::Client cell_;
  Locator locator_;

  ClientId id_;
  uint64_t last_sequence_ = 0;
  absl::btree_set<uint64_t> awaited_;  // The sequences of the mutations in progress.
};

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
