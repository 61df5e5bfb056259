#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/mutation.h"
#include "scenarios/history/operation.h"
#include "scenarios/workloads/table.h"

namespace tabletop::client {
class Client;
}

namespace tabletop::workloads {

// What actors need of the run that they are in.
class Journal : public history::Sink {
 public:
  // True time.
  virtual Duration Now() const = 0;
  // One of a workload's own operations on the row has failed, or its outcome is unknown.
  virtual void Missed(Table& table, int64_t row) = 0;
};

// One client of one table. Each of its operations goes into the history, so a workload need only say what to do, and
// what the row's value then is. It makes one call at a time, and each must be awaited at once.
class Actor {
 public:
  struct Seen {
    Row row;
    history::Value value;
  };

  Actor(int64_t id, Table& table, history::Purpose purpose, Random random, Journal& journal);

  Table& table() { return table_; }
  Random& random() { return random_; }
  int64_t PickRow() { return table_.PickRow(random_); }
  // One that no client of the run has had before.
  std::string NewLabel();

  // Nothing if it failed, or if the workload made no sense of the row.
  Task<std::optional<Seen>> Read(int64_t row);
  // Reads the rows in [first, end), as one operation on each of them.
  Task<> Scan(int64_t first, int64_t end);
  // `mutations` must leave the row with `value`, whatever it held.
  Task<> Write(int64_t row, history::Value value, std::vector<Mutation> mutations);
  // `condition` must hold just when the row's value is `expected`.
  Task<> CompareAndSet(int64_t row, history::Value expected, history::Value value, Condition condition,
                       std::vector<Mutation> mutations);
  // These two are for rows of one cell.
  Task<> Increment(int64_t row, tabletop::Increment increment);
  Task<> Append(int64_t row, tabletop::Append append);
  // The latest of these operations: the last row, if it was a scan.
  const history::Operation& last() const { return operations_.back(); }

  // The rest is for Load.

  // Operations go through `client`, and each keeps trying for `deadline`.
  void Connect(client::Client& client, Duration deadline);
  // Ends the operation in flight, whose coroutine is gone.
  void Abandon();
  int64_t calls() const { return calls_; }

 private:
  // Gives the first row's key.
  std::string Begin(history::Kind kind, int64_t first, int64_t count = 1);
  Task<> Mutate(RowChange change);
  // The value of a row that answered `operation`, which has a flaw if there is none.
  history::Value Interpret(const Row& row, history::Operation& operation) const;
  // Ends the first `count` of the call's operations, if they have not ended.
  void Finish(size_t count, const absl::Status& status = {});
  Time Deadline() const;

  int64_t id_;
  Table& table_;
  history::Purpose purpose_;
  Random random_;
  Journal& journal_;
  client::Client* client_ = nullptr;
  Duration deadline_{};
  int64_t labels_ = 0;
  int64_t calls_ = 0;

  std::vector<history::Operation> operations_;  // Of the latest call, by row from `first_row_` on.
  int64_t first_row_ = 0;
  size_t finished_ = 0;
};

}  // namespace tabletop::workloads
