#include "scenarios/workloads/actor.h"

#include <fmt/format.h>

#include <utility>

#include "nodes/client/client.h"

namespace tabletop::workloads {
namespace {

using history::Operation;
using history::Outcome;

// The errors that faults may cause. Any other blames the request, and workloads make only sound ones.
bool IsOutage(const absl::Status& status) { return absl::IsUnavailable(status) || client::OutcomeUnknown(status); }

}  // namespace

Actor::Actor(int64_t id, Table& table, history::Purpose purpose, Random random, Journal& journal)
    : id_(id), table_(table), purpose_(purpose), random_(random), journal_(journal) {}

std::string Actor::NewLabel() { return fmt::format("c{}-{}", id_, ++labels_); }

void Actor::Connect(client::Client& client, Duration deadline) {
  client_ = &client;
  deadline_ = deadline;
}

Time Actor::Deadline() const { return client_->env().Now() + deadline_; }

Task<std::optional<Actor::Seen>> Actor::Read(int64_t row) {
  std::string key = Begin(history::Kind::kRead, row);
  absl::StatusOr<Row> found = co_await client_->ReadRow(table_.name(), std::move(key), {}, Deadline());
  Operation& read = operations_.front();
  if (found.ok()) read.value = Interpret(*found, read);
  Finish(1, found.status());
  if (!found.ok() || !read.flaw.empty()) co_return std::nullopt;
  co_return Seen{*std::move(found), read.value};
}

// A row that the scan passes over was seen as null. The last row stays open to the end, to carry any flaw.
Task<> Actor::Scan(int64_t first, int64_t end) {
  const Workload& workload = table_.workload();
  std::string start = Begin(history::Kind::kScan, first, end - first);
  const size_t count = operations_.size();
  const auto key = [&](size_t i) { return std::string_view(operations_[i].row).substr(table_.name().size() + 1); };
  client::Scanner scanner(*client_, table_.name(), {std::move(start), KeyAfter(workload.KeyOf(end - 1))});
  for (size_t next = 0; !scanner.done();) {
    const absl::StatusOr<std::vector<Row>> batch = co_await scanner.Next(Deadline());
    if (!batch.ok()) co_return Finish(count, batch.status());
    for (const Row& row : *batch) {
      while (next < count && key(next) < row.key) ++next;
      if (next < count && key(next) == row.key && !row.cells.empty()) {
        Operation& scan = operations_[next++];
        scan.value = Interpret(row, scan);
      } else {
        operations_.back().flaw =
            fmt::format("the scan from {} gave row {}, which is empty, repeated, out of order or outside its range",
                        Quote(key(0)), Quote(row.key));
      }
    }
    Finish(std::min(next, count - 1));
  }
  Finish(count);
}

Task<> Actor::Write(int64_t row, history::Value value, std::vector<Mutation> mutations) {
  std::string key = Begin(history::Kind::kWrite, row);
  operations_.front().value = std::move(value);
  return Mutate({.row = std::move(key), .mutations = std::move(mutations)});
}

Task<> Actor::CompareAndSet(int64_t row, history::Value expected, history::Value value, Condition condition,
                            std::vector<Mutation> mutations) {
  std::string key = Begin(history::Kind::kCompareAndSet, row);
  operations_.front().expected = std::move(expected);
  operations_.front().value = std::move(value);
  return Mutate({.row = std::move(key), .condition = std::move(condition), .mutations = std::move(mutations)});
}

Task<> Actor::Increment(int64_t row, tabletop::Increment increment) {
  std::string key = Begin(history::Kind::kIncrement, row);
  operations_.front().value = std::to_string(increment.amount);
  return Mutate({.row = std::move(key), .mutations = {std::move(increment)}});
}

Task<> Actor::Append(int64_t row, tabletop::Append append) {
  std::string key = Begin(history::Kind::kAppend, row);
  operations_.front().value = append.suffix;
  return Mutate({.row = std::move(key), .mutations = {std::move(append)}});
}

Task<> Actor::Mutate(RowChange change) {
  absl::StatusOr<ChangeResult> result = co_await client_->Mutate(table_.name(), std::move(change), Deadline());
  Operation& operation = operations_.front();
  if (result.ok()) {
    operation.matched = result->matched;
    if (operation.IsDerived()) operation.result = Interpret({.cells = std::move(result->cells)}, operation);
    if (!result->matched && operation.kind != history::Kind::kCompareAndSet) {
      operation.flaw = "it had no condition, and yet did not match";
    }
  }
  Finish(1, result.status());
}

void Actor::Abandon() { Finish(operations_.size(), absl::UnknownError("its client was stopped")); }

std::string Actor::Begin(history::Kind kind, int64_t first, int64_t count) {
  TT_CHECK(finished_ == operations_.size() && first >= 0 && count > 0 && first + count <= table_.options().rows);
  ++calls_;
  first_row_ = first;
  finished_ = 0;
  operations_.resize(count);
  for (int64_t row = first; Operation & operation : operations_) {
    std::string name = std::move(operation.row);  // For its capacity.
    name.assign(table_.name()).append(1, '/').append(table_.workload().KeyOf(row++));
    operation = {.client = id_, .kind = kind, .row = std::move(name), .start = journal_.Now(), .purpose = purpose_};
    journal_.Begin(operation);
  }
  return operations_.front().row.substr(table_.name().size() + 1);
}

history::Value Actor::Interpret(const Row& row, Operation& operation) const {
  absl::StatusOr<history::Value> value = table_.workload().ValueOf(row);
  if (value.ok()) return *std::move(value);
  operation.flaw = MessageOf(value.status());
  return "(garbled)";
}

void Actor::Finish(size_t count, const absl::Status& status) {
  for (; finished_ < count; ++finished_) {
    Operation& operation = operations_[finished_];
    operation.end = journal_.Now();
    operation.outcome = Outcome::kOk;
    if (!status.ok()) {
      operation.outcome = client::OutcomeUnknown(status) && !operation.IsRead() ? Outcome::kUnknown : Outcome::kFailed;
      operation.error = MessageOf(status);
      if (!IsOutage(status)) operation.flaw = "a sound request was refused: " + status.ToString();
      if (purpose_ == history::Purpose::kLoad) journal_.Missed(table_, first_row_ + static_cast<int64_t>(finished_));
    }
    journal_.Finish(operation);
  }
}

}  // namespace tabletop::workloads
