#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/runtime/env.h"
#include "engine/runtime/scope.h"
#include "scenarios/history/operation.h"
#include "scenarios/workloads/table.h"

namespace tabletop::client {
class Client;
struct Query;
}  // namespace tabletop::client

namespace tabletop::workloads {

class Connection;

// The errors that faults may cause in a call to `service`. Any other blames the request.
bool IsOutage(const absl::Status& status, Service service = Service::kTables);

// What actors need of the run that they are in.
class Journal : public history::Sink {
 public:
  // True time.
  virtual Duration Now() const = 0;
  // No machine's wall clock has yet shown a later time than this.
  virtual WallTime LatestClock() = 0;
  // One of a workload's own operations on the row has failed, or its outcome is unknown.
  virtual void Missed(Table& table, int64_t row) = 0;
};

// One client of one table. Each of its operations goes into the history, so a workload need only say what to do, and
// what the row's value then is. It makes one call at a time, and each must be awaited at once.
class Actor {
 public:
  struct Seen {
    int64_t number = 0;
    Row row;
    history::Value value;
  };
  // Stands in for Workload::ValueOf.
  using Judge = absl::FunctionRef<absl::StatusOr<history::Value>(const Row&)>;
  // One write of a batch.
  struct Entry {
    int64_t row = 0;
    history::Value value;
    std::vector<Mutation> mutations;
  };

  Actor(int64_t id, Table& table, history::Purpose purpose, Random random, Journal& journal);

  int64_t id() const { return id_; }
  history::Purpose purpose() const { return purpose_; }
  Table& table() { return table_; }
  Random& random() { return random_; }
  int64_t PickRow() { return table_.PickRow(random_); }
  // One that no client of the run has had before.
  std::string NewLabel();
  // For calls that the history cannot hold.
  client::Client& client() const;
  Connection& connection() const { return *connection_; }
  Env& env() const;
  // For a call that starts now.
  Time Deadline() const { return env().Now() + deadline_; }
  WallTime LatestClock() const { return journal_.LatestClock(); }
  // Fails the check `answers`.
  void Complain(std::string detail) const;
  // The same, unless `outcome` is OK or an outage.
  void Complain(const absl::Status& outcome) const;
  // Names what the step now waits for, in case it never comes.
  void Await(std::string awaited) { awaited_ = std::move(awaited); }

  // Nothing if it failed, or if the workload made no sense of the row.
  Task<std::optional<Seen>> Read(int64_t row);
  // Reads the rows in [first, end), as one operation on each of them. Gives those that it found, and made sense of.
  Task<std::vector<Seen>> Scan(int64_t first, int64_t end, bool reversed = false);
  // The same, for a query that must give just `rows`, in that order, or those of them that exist.
  Task<std::vector<Seen>> Select(client::Query query, std::vector<int64_t> rows, Judge judge);
  // Runs `copying`, which copies the table to one named `copy`, and scans that. The two together read each of the rows.
  Task<absl::Status> ScanCopy(int64_t first, int64_t end, std::string copy, Task<absl::Status> copying,
                              Duration patience);
  // `mutations` must leave the row with `value`, whatever it held.
  Task<> Write(int64_t row, history::Value value, std::vector<Mutation> mutations);
  // `test` must hold just when the row's value is `expected`.
  Task<> CompareAndSet(int64_t row, history::Value expected, history::Value value, std::variant<Condition, Filter> test,
                       std::vector<Mutation> mutations);
  // These two are for rows whose value is one cell. `also` goes into the same change.
  Task<> Increment(int64_t row, tabletop::Increment increment);
  Task<> Append(int64_t row, tabletop::Append append, std::vector<Mutation> also = {});
  // An operation on each entry's row. `unsound`, if there is one, goes among them, and must be refused with NOT_FOUND.
  Task<> Batch(std::vector<Entry> entries, std::optional<RowChange> unsound);
  // A write of null to each of the rows in [first, end), which must be those that have the prefix.
  Task<> DeletePrefix(std::string prefix, int64_t first, int64_t end);
  // The latest of these operations: the last row, if it was a scan.
  const history::Operation& last() const { return operations_.back(); }

  // A workload on the lock cell or the file service makes its own calls, and records each between Begin and End.

  // Fill in what is asked at once, since the client may crash, and the answer before End.
  history::Operation& Begin(history::Kind kind, int64_t row);
  // An operation on each of the rows in [first, end).
  std::span<history::Operation> Begin(history::Kind kind, int64_t first, int64_t end);
  // After an outage, a change's outcome is unknown. Any other error is a wrong answer.
  void End(const absl::Status& status) { Finish(operations_.size(), status); }
  // Cancels `call` at the deadline.
  template <typename T>
  Task<T> InTime(Task<T> call) const {
    return WithDeadline(env(), Deadline(), std::move(call));
  }
  // Repeats `read` until it meets no outage, or the deadline has passed.
  Task<absl::Status> Persist(absl::FunctionRef<Task<absl::Status>()> read) const;
  // The value that a stored `Fill` stands for. If there is none, `operation` gets a flaw.
  history::Value Decipher(std::string_view bytes, history::Operation& operation) const;

  // The rest is for Load.

  // Operations go through `connection`, and each keeps trying for `deadline`.
  void Connect(Connection& connection, Duration deadline);
  // Ends the operation in flight, whose coroutine is gone.
  void Abandon();
  int64_t calls() const { return calls_; }
  const std::string& awaited() const { return awaited_; }

 private:
  // Starts a call, with an operation on each of `rows`.
  void Begin(history::Kind kind, std::span<const int64_t> rows);
  // Gives the row's key.
  std::string BeginOnKey(history::Kind kind, int64_t row);
  std::string_view KeyOf(size_t operation) const;
  client::Query QueryOf(std::string table, int64_t first, int64_t end) const;
  Task<std::vector<Seen>> Receive(const client::Query& query, Judge judge, Duration patience);
  Task<> Mutate(RowChange change);
  // Ends the first `count` of the call's operations, if they have not ended.
  void Finish(size_t count, const absl::Status& status = {});
  Service service() const { return table_.workload().service(); }

  int64_t id_;
  Table& table_;
  history::Purpose purpose_;
  Random random_;
  Journal& journal_;
  Connection* connection_ = nullptr;
  Duration deadline_{};
  int64_t labels_ = 0;
  int64_t calls_ = 0;
  std::string awaited_;

  std::vector<history::Operation> operations_;  // Of the latest call.
  std::vector<int64_t> rows_;                   // Theirs.
  size_t finished_ = 0;
};

}  // namespace tabletop::workloads
