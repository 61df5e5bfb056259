// The benchmarks of the Bigtable paper's section 7.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "nodes/client/admin.h"
#include "scenarios/workloads/benchmark.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/connection.h"

namespace tabletop::workloads {
namespace {

// A row's value is the one with its number. Rows are preloaded and read back in batches, and a batch's first row stands
// for it in the history. That row is preloaded even for writers, so that they find every server's log open.
class TableBenchmark : public Benchmark {
 public:
  TableBenchmark(RowOrder order, bool preload) : order_(order) {
    options.value_size = 1000;
    options.preload = preload;
  }

 protected:
  // A client's calls share one sequence, which starts anywhere and wraps round.
  int64_t NextRow(Actor& actor) const {
    auto& row = actor.connection().kept<std::optional<int64_t>>();
    row = row && order_ == RowOrder::kSequential ? (*row + 1) % options.rows : actor.PickRow();
    return *row;
  }

  RowChange ChangeOf(int64_t row) const { return {.row = KeyOf(row), .mutations = SetTo(ValueNumbered(row))}; }

  absl::Status ExpectRow(int64_t row, const Row& found) const {
    ASSIGN_OR_RETURN(const Cell* cell, OnlyCell(found));
    return cell == nullptr ? Missing(row) : ExpectValue(row, cell->value, KeyOf(row));
  }

  // Scans the rows in [row, end), or those that the lap leaves time for. It may skip only what was never acknowledged.
  Task<absl::Status> ScanRows(Actor& actor, int64_t row, int64_t end, Lap* lap = nullptr) const {
    client::Scanner scanner(actor.client(), actor.table().name(), {KeyOf(row), KeyAfter(KeyOf(end - 1))});
    while (!scanner.done()) {
      if (lap != nullptr && lap->over()) co_return absl::OkStatus();
      const Time began = actor.env().Now();
      CO_ASSIGN_OR_RETURN(const std::vector<Row> rows, co_await scanner.Next(actor.Deadline()));
      for (const Row& found : rows) {
        for (; row < end && KeyOf(row) != found.key; ++row) CO_RETURN_IF_ERROR(ExpectUnwritten(actor, row));
        if (row == end) co_return absl::DataLossError(fmt::format("a scan gave {} out of turn", Quote(found.key)));
        CO_RETURN_IF_ERROR(ExpectRow(row++, found));
      }
      if (lap != nullptr) lap->Credit(began, rows.size());
    }
    for (; row < end; ++row) CO_RETURN_IF_ERROR(ExpectUnwritten(actor, row));
    co_return absl::OkStatus();
  }

 private:
  static constexpr int64_t kBatchRows = 256;
  static constexpr const char* kBatchValue = "whole";

  absl::Status Missing(int64_t row) const { return absl::DataLossError(fmt::format("row {} is missing", KeyOf(row))); }
  absl::Status ExpectUnwritten(Actor& actor, int64_t row) const {
    return AcknowledgedOf(actor, row) == 0 ? absl::OkStatus() : Missing(row);
  }
  int64_t EndOfBatch(int64_t first) const { return std::min(first + kBatchRows, options.rows); }

  // The pause lets every server join, or the first of them would be dealt all the tablets.
  Task<absl::Status> SetUp(Actor& actor) const override {
    co_await actor.env().Sleep(3s);
    co_return co_await Workload::SetUp(actor);
  }

  bool IsPreloaded(int64_t row) const override { return row % kBatchRows == 0; }

  // The last batch has the table compacted, so that reads find one SSTable for each tablet, and nothing in a memtable.
  Task<> Preload(Actor& actor, int64_t first) const override {
    actor.Begin(history::Kind::kWrite, first).value = kBatchValue;
    actor.End(co_await LoadRows(actor, first, options.preload ? EndOfBatch(first) : first + 1));
    if (actor.table().notes<Progress>().rows_taken < options.rows) co_return;
    client::Admin admin(actor.client());
    while (!(co_await admin.Compact(actor.table().name(), actor.Deadline())).ok()) co_await actor.env().Sleep(1s);
  }

  Task<absl::Status> LoadRows(Actor& actor, int64_t first, int64_t end) const {
    std::vector<RowChange> changes;
    changes.reserve(end - first);
    for (int64_t row = first; row < end; ++row) changes.push_back(ChangeOf(row));
    const std::string& table = actor.table().name();
    for (const absl::Status& status : co_await actor.client().MutateRows(table, std::move(changes), actor.Deadline())) {
      CO_RETURN_IF_ERROR(status);
    }
    for (int64_t row = first; row < end; ++row) ++AcknowledgedOf(actor, row);
    actor.table().notes<Progress>().rows_taken += end - first;
    co_return absl::OkStatus();
  }

  Task<> Read(Actor& actor, int64_t first) const override {
    if (!IsPreloaded(first)) co_return;
    actor.Begin(history::Kind::kRead, first).value = kBatchValue;
    actor.End(co_await ScanRows(actor, first, EndOfBatch(first)));
  }

  // This finds as many tablets as `location_prefetch` allows.
  Task<absl::Status> WarmUp(Actor& actor) const override {
    co_return (co_await actor.client().ReadRow(actor.table().name(), KeyOf(0), {}, actor.Deadline())).status();
  }

  RowOrder order_;
};

class ReadBenchmark : public TableBenchmark {
 public:
  explicit ReadBenchmark(RowOrder order) : TableBenchmark(order, /*preload=*/true) {}

 private:
  Task<absl::Status> Stream(Actor& actor, Lap& lap) const override {
    const Time began = actor.env().Now();
    const int64_t row = NextRow(actor);
    CO_ASSIGN_OR_RETURN(const Row found,
                        co_await actor.client().ReadRow(actor.table().name(), KeyOf(row), {}, actor.Deadline()));
    lap.Credit(began);
    co_return ExpectRow(row, found);
  }
};

class WriteBenchmark : public TableBenchmark {
 public:
  explicit WriteBenchmark(RowOrder order) : TableBenchmark(order, /*preload=*/false) {}

 private:
  Task<absl::Status> Stream(Actor& actor, Lap& lap) const override {
    const Time began = actor.env().Now();
    const int64_t row = NextRow(actor);
    CO_RETURN_IF_ERROR(
        (co_await actor.client().Mutate(actor.table().name(), ChangeOf(row), actor.Deadline())).status());
    ++AcknowledgedOf(actor, row);
    lap.Credit(began);
    co_return absl::OkStatus();
  }
};

class ScanBenchmark : public TableBenchmark {
 public:
  ScanBenchmark() : TableBenchmark(RowOrder::kRandom, /*preload=*/true) {}

 private:
  // It starts where a tablet does.
  Task<absl::Status> Stream(Actor& actor, Lap& lap) const override {
    const int64_t tablet = actor.random().Between(0, options.tablets - 1);
    return ScanRows(actor, tablet * options.rows / options.tablets, options.rows, &lap);
  }
};

}  // namespace

std::unique_ptr<Workload> NewReadBenchmark(RowOrder order) { return std::make_unique<ReadBenchmark>(order); }
std::unique_ptr<Workload> NewWriteBenchmark(RowOrder order) { return std::make_unique<WriteBenchmark>(order); }
std::unique_ptr<Workload> NewScanBenchmark() { return New<ScanBenchmark>(); }

}  // namespace tabletop::workloads
