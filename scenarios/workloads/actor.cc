#include "scenarios/workloads/actor.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/runtime/overloaded.h"
#include "scenarios/history/events.h"
#include "scenarios/workloads/connection.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

using history::Operation;
using history::Outcome;

// The value of a row that answered `operation`, which has a flaw if there is none.
history::Value Accept(absl::StatusOr<history::Value> value, Operation& operation) {
  if (value.ok()) return *std::move(value);
  operation.flaw = MessageOf(value.status());
  return "(garbled)";
}

std::vector<int64_t> RowsIn(int64_t first, int64_t end) {
  std::vector<int64_t> rows(end - first);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

}  // namespace

bool IsOutage(const absl::Status& status, Service service) {
  if (service == Service::kLockCell && absl::IsCancelled(status)) return true;       // The session has ended.
  if (service == Service::kFiles && absl::IsResourceExhausted(status)) return true;  // Disks are full.
  return absl::IsUnavailable(status) || client::OutcomeUnknown(status);
}

Actor::Actor(int64_t id, Table& table, history::Purpose purpose, Random random, Journal& journal)
    : id_(id), table_(table), purpose_(purpose), random_(random), journal_(journal) {}

std::string Actor::NewLabel() { return fmt::format("c{}-{}", id_, ++labels_); }

void Actor::Connect(Connection& connection, Duration deadline) {
  connection_ = &connection;
  deadline_ = deadline;
}

client::Client& Actor::client() const { return connection_->tables(); }

Env& Actor::env() const { return connection_->env(); }

void Actor::Complain(std::string detail) const { env().Emit(history::WrongAnswer{std::move(detail)}); }

void Actor::Complain(const absl::Status& outcome) const {
  if (!outcome.ok() && !IsOutage(outcome, service())) Complain(outcome.ToString());
}

Task<std::optional<Actor::Seen>> Actor::Read(int64_t row) {
  std::string key = BeginOnKey(history::Kind::kRead, row);
  absl::StatusOr<Row> found = co_await client().ReadRow(table_.name(), std::move(key), {}, Deadline());
  Operation& read = operations_.front();
  if (found.ok()) read.value = Accept(table_.workload().ValueOf(*found), read);
  Finish(1, found.status());
  if (!found.ok() || !read.flaw.empty()) co_return std::nullopt;
  co_return Seen{row, *std::move(found), read.value};
}

Task<std::vector<Actor::Seen>> Actor::Scan(int64_t first, int64_t end, bool reversed) {
  client::Query query = QueryOf(table_.name(), first, end);
  std::vector<int64_t> rows = RowsIn(first, end);
  query.reversed = reversed;
  if (reversed) std::ranges::reverse(rows);
  co_return co_await Select(std::move(query), std::move(rows), std::bind_front(&Workload::ValueOf, &table_.workload()));
}

Task<std::vector<Actor::Seen>> Actor::Select(client::Query query, std::vector<int64_t> rows, Judge judge) {
  Begin(history::Kind::kScan, rows);
  co_return co_await Receive(query, judge, deadline_);
}

Task<absl::Status> Actor::ScanCopy(int64_t first, int64_t end, std::string copy, Task<absl::Status> copying,
                                   Duration patience) {
  Begin(history::Kind::kScan, RowsIn(first, end));
  const absl::Status status = co_await copying;
  if (status.ok())
    co_await Receive(QueryOf(copy, first, end), std::bind_front(&Workload::ValueOf, &table_.workload()), patience);
  Finish(rows_.size(), status);
  co_return status;
}

client::Query Actor::QueryOf(std::string table, int64_t first, int64_t end) const {
  const Workload& workload = table_.workload();
  return {std::move(table), RowSet::Of({workload.KeyOf(first), KeyAfter(workload.KeyOf(end - 1))})};
}

// A row that the scan passes over was seen as null.
Task<std::vector<Actor::Seen>> Actor::Receive(const client::Query& query, Judge judge, Duration patience) {
  std::vector<Seen> seen;
  client::Scanner scanner(client(), query);
  for (size_t next = 0; !scanner.done(); Finish(next)) {
    absl::StatusOr<std::vector<Row>> batch = co_await scanner.Next(env().Now() + patience);
    if (!batch.ok()) {
      if (next == rows_.size() && !IsOutage(batch.status()))
        Complain("a sound scan was refused: " + batch.status().ToString());
      Finish(rows_.size(), batch.status());
      co_return seen;
    }
    for (Row& row : *batch) {
      size_t at = next;
      while (at < rows_.size() && KeyOf(at) != row.key) ++at;
      if (at == rows_.size() || row.cells.empty()) {
        Complain(fmt::format(
            "a scan of table {} gave row {}, which is empty, repeated, out of order or not asked for, in {} with {}",
            Quote(query.table), Quote(row.key), Describe(query.rows), Describe(query.options)));
        continue;
      }
      Operation& scan = operations_[at];
      scan.value = Accept(judge(row), scan);
      if (scan.flaw.empty()) seen.push_back({rows_[at], std::move(row), scan.value});
      next = at + 1;
    }
  }
  Finish(rows_.size());
  co_return seen;
}

Task<> Actor::Write(int64_t row, history::Value value, std::vector<Mutation> mutations) {
  std::string key = BeginOnKey(history::Kind::kWrite, row);
  operations_.front().value = std::move(value);
  return Mutate({.row = std::move(key), .mutations = std::move(mutations)});
}

Task<> Actor::CompareAndSet(int64_t row, history::Value expected, history::Value value,
                            std::variant<Condition, Filter> test, std::vector<Mutation> mutations) {
  RowChange change{.row = BeginOnKey(history::Kind::kCompareAndSet, row), .mutations = std::move(mutations)};
  std::visit(Overloaded{[&](Condition& condition) { change.condition = std::move(condition); },
                        [&](Filter& predicate) { change.predicate = std::move(predicate); }},
             test);
  operations_.front().expected = std::move(expected);
  operations_.front().value = std::move(value);
  return Mutate(std::move(change));
}

Task<> Actor::Increment(int64_t row, tabletop::Increment increment) {
  std::string key = BeginOnKey(history::Kind::kIncrement, row);
  operations_.front().value = std::to_string(increment.amount);
  return Mutate({.row = std::move(key), .mutations = {std::move(increment)}});
}

Task<> Actor::Append(int64_t row, tabletop::Append append, std::vector<Mutation> also) {
  std::string key = BeginOnKey(history::Kind::kAppend, row);
  operations_.front().value = append.suffix;
  also.emplace_back(std::move(append));
  return Mutate({.row = std::move(key), .mutations = std::move(also)});
}

Task<> Actor::Mutate(RowChange change) {
  absl::StatusOr<ChangeResult> result = co_await client().Mutate(table_.name(), std::move(change), Deadline());
  Operation& operation = operations_.front();
  if (result.ok()) {
    operation.matched = result->matched;
    if (operation.IsDerived()) {
      operation.result = Accept(table_.workload().ValueOfResult({.cells = std::move(result->cells)}), operation);
    }
    if (!result->matched && operation.kind != history::Kind::kCompareAndSet) {
      operation.flaw = "it had no condition, and yet did not match";
    }
  }
  Finish(1, result.status());
}

Task<> Actor::Batch(std::vector<Entry> entries, std::optional<RowChange> unsound) {
  std::vector<int64_t> rows;
  std::ranges::transform(entries, std::back_inserter(rows), &Entry::row);
  Begin(history::Kind::kWrite, rows);
  std::vector<RowChange> changes;
  for (size_t at = 0; at < entries.size(); ++at) {
    operations_[at].value = std::move(entries[at].value);
    changes.push_back({.row = std::string(KeyOf(at)), .mutations = std::move(entries[at].mutations)});
  }
  const int64_t among = random_.Between(0, std::ssize(changes));
  if (unsound) changes.insert(changes.begin() + among, *unsound);

  std::vector<absl::Status> results = co_await client().MutateRows(table_.name(), std::move(changes), Deadline());
  if (unsound) {
    const absl::Status refusal = results[among];
    if (!absl::IsNotFound(refusal) && !IsOutage(refusal)) {
      Complain(fmt::format("a batch's change to row {} names no family of its table, and yet gave {}",
                           Quote(unsound->row), refusal.ToString()));
    }
    results.erase(results.begin() + among);
  }
  for (size_t at = 0; at < entries.size(); ++at) Finish(at + 1, results[at]);
}

Task<> Actor::DeletePrefix(std::string prefix, int64_t first, int64_t end) {
  Begin(history::Kind::kWrite, RowsIn(first, end));
  const absl::Status status = co_await client().DeletePrefix(table_.name(), std::move(prefix), Deadline());
  Finish(rows_.size(), status);
}

Task<absl::Status> Actor::Persist(absl::FunctionRef<Task<absl::Status>()> read) const {
  constexpr Duration kPause = 100ms;
  for (const Time deadline = Deadline();; co_await env().Sleep(kPause)) {
    const absl::Status status = co_await read();
    if (!IsOutage(status, service()) || env().Now() >= deadline) co_return status;
  }
}

history::Value Actor::Decipher(std::string_view bytes, Operation& operation) const {
  return Accept(LabelOf(bytes, table_.options().value_size), operation);
}

void Actor::Abandon() { Finish(operations_.size(), absl::UnknownError("its client was stopped")); }

void Actor::Begin(history::Kind kind, std::span<const int64_t> rows) {
  TT_CHECK(finished_ == operations_.size());
  ++calls_;
  finished_ = 0;
  rows_.assign(rows.begin(), rows.end());
  operations_.resize(rows.size());
  for (size_t at = 0; at < rows.size(); ++at) {
    TT_CHECK(rows[at] >= 0 && rows[at] < table_.options().rows);
    Operation& operation = operations_[at];
    std::string name = std::move(operation.row);  // For its capacity.
    name.assign(table_.name()).append(1, '/').append(table_.workload().KeyOf(rows[at]));
    operation = {.client = id_, .kind = kind, .row = std::move(name), .start = journal_.Now(), .purpose = purpose_};
    journal_.Begin(operation);
  }
}

Operation& Actor::Begin(history::Kind kind, int64_t row) {
  Begin(kind, std::span(&row, 1));
  return operations_.front();
}

std::span<Operation> Actor::Begin(history::Kind kind, int64_t first, int64_t end) {
  Begin(kind, RowsIn(first, end));
  return operations_;
}

std::string Actor::BeginOnKey(history::Kind kind, int64_t row) {
  Begin(kind, row);
  return std::string(KeyOf(0));
}

std::string_view Actor::KeyOf(size_t operation) const {
  return std::string_view(operations_[operation].row).substr(table_.name().size() + 1);
}

void Actor::Finish(size_t count, const absl::Status& status) {
  for (; finished_ < count; ++finished_) {
    Operation& operation = operations_[finished_];
    operation.end = journal_.Now();
    operation.outcome = Outcome::kOk;
    if (!status.ok()) {
      const bool outage = IsOutage(status, service());
      const bool in_doubt = service() == Service::kTables ? client::OutcomeUnknown(status) : outage;
      operation.outcome = in_doubt && !operation.IsRead() ? Outcome::kUnknown : Outcome::kFailed;
      operation.error = MessageOf(status);
      if (!outage) operation.flaw = "a sound request was refused: " + status.ToString();
      if (purpose_ == history::Purpose::kLoad) journal_.Missed(table_, rows_[finished_]);
    }
    journal_.Finish(operation);
  }
}

}  // namespace tabletop::workloads
