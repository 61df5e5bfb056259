#include "tests/bench/storage/shapes.h"

#include <utility>
#include <vector>

#include "engine/runtime/check.h"
#include "tests/bench/storage/local_tablet.h"
#include "tests/bench/storage/measure.h"
#include "tests/bench/storage/workloads.h"

namespace tabletop::bench {
namespace {

std::string Name(int64_t number) { return fmt::format("{:08}", number); }
ReadOptions Filtered(Filter filter) { return {.filter = std::move(filter)}; }
Filter OneColumn(int64_t number) { return {filters::ColumnRange{"all", ByteRange::Only(Name(number))}}; }

class Shapes {
 public:
  Shapes(Env& env, std::string directory, int64_t size)
      : env_(env), directory_(std::move(directory)), size_(size), reads_(size / 10) {}

  Task<> LargeValues() {
    constexpr int64_t kValues = 20;
    const std::string value = HalfRandomText(size_ * 40);
    Start();
    co_await Measure("large values: write 20; bytes in each", value.size(), Write(kValues, [&](int64_t row) {
                       return RowChange{Name(row), {}, {SetCell{"all", "", 1, value}}};
                     }));
    co_await Measure("large values: scan 20; bytes in each", value.size(), Scan(kValues));
  }

  Task<> WideRow() {
    Start();
    co_await Measure("wide row: write columns", size_, Write(size_, [&](int64_t column) {
                       return RowChange{"row", {}, {SetCell{"all", Name(Scatter(column)), 1, EncodeCounter(1)}}};
                     }));
    co_await Measure("wide row: scan columns", size_, Scan(size_));
    co_await Measure("wide row: read single columns", reads_,
                     Read(1, [&](int64_t column) { return Filtered(OneColumn(Scatter(column))); }));
    co_await Measure("wide row: read single columns by a pattern", reads_, Read(1, [&](int64_t column) {
                       return Filtered({filters::QualifierRegex{Name(Scatter(column))}});
                     }));
    filters::Interleave columns;
    for (int64_t column = 0; column < size_ / 250; ++column) columns.members.push_back(OneColumn(Scatter(column)));
    ReadOptions options = Filtered({columns});
    co_await Measure("wide row: read 100 times by an interleave; columns", columns.members.size(),
                     Read(columns.members.size(), [&](int64_t) { return options; }, 100));
    co_await Write(1, [](int64_t) { return RowChange{"row", {}, {DeleteRow{}}}; });
    co_await Measure("wide row: read it once deleted", reads_, Read(0, [](int64_t) { return ReadOptions{}; }));
  }

  Task<> ManyVersions() {
    Start();
    co_await Measure("versions: write", size_, Write(size_, [&](int64_t time) {
                       return RowChange{"row", {}, {SetCell{"all", "", time, text_}}};
                     }));
    co_await Measure("versions: read the newest", reads_,
                     Read(1, [](int64_t) { return Filtered({filters::CellsPerColumn{1}}); }));
    co_await Measure("versions: read by timestamp", reads_, Read(1, [&](int64_t time) {
                       return Filtered({filters::TimestampRange{{Scatter(time), Scatter(time) + 1}}});
                     }));
    co_await Measure("versions: add to sums at falling timestamps", reads_, Write(reads_, [&](int64_t step) {
                       return RowChange{"sums", {}, {AddToCell{"sum", "", reads_ - step, 1}}};
                     }));
    co_await Scan(size_ + reads_);
  }

  Task<> ManyRows() {
    Start();
    co_await Write(size_, [&](int64_t row) { return SmallRow(Scatter(row)); });
    co_await Measure("rows: scan from files", size_, Scan(size_));
    co_await Measure("rows: scan from the cache", size_, Scan(size_));
    co_await Measure("rows: scan reversed", size_, Scan(size_, {}, storage::Order::kDescending));
    const Filter tenth{filters::RowKeyRegex{".*7"}};
    co_await Measure("rows: scan with a pattern for keys", size_, Scan(size_ / 10, Filtered(tenth)));
    const Filter choice{filters::Conditional{{tenth, {filters::StripValue{}}, {filters::ValueRegex{".*"}}}}};
    co_await Measure("rows: scan with a conditional", size_, Scan(size_, Filtered(choice)));
    // Too few for a compaction to be worth its cost.
    co_await Write(size_ / 4, [](int64_t row) { return RowChange{Name(4 * row), {}, {DeleteRow{}}}; });
    co_await Measure("rows: scan with a quarter deleted", size_, Scan(size_ - size_ / 4));
  }

  Task<> ManySstables() {
    constexpr int64_t kRowsEach = 1000;
    const int64_t files = size_ / kRowsEach;
    Start({.compaction_min_files = INT64_MAX, .compaction_max_files = INT64_MAX});
    for (int64_t file = 0; file < files; ++file) {
      co_await Write(kRowsEach, [&](int64_t row) { return SmallRow(Scatter(file * kRowsEach + row)); });
    }
    co_await Measure("SSTables of 1,000 rows: scan", files, Scan(size_));
  }

 private:
  // A permutation of the numbers below the size.
  int64_t Scatter(int64_t number) const { return number * 2'654'435'761 % size_; }
  RowChange SmallRow(int64_t number) const { return {Name(number), {}, {SetCell{"all", "", 1, text_}}}; }

  void Start(storage::Settings settings = {}) {
    const Schema schema{{{.id = {1}, .name = "all"}, {.id = {2}, .name = "sum", .aggregate = Aggregate::kSum}}};
    tablet_.emplace(env_, directory_, settings, schema, 4 * kMiB);
  }

  Task<> Write(int64_t count, std::function<RowChange(int64_t)> change) {
    for (int64_t step = 0; step < count; ++step) co_await tablet_->Mutate(change(step));
    co_await tablet_->Flush();
  }

  Task<> Read(size_t cells, std::function<ReadOptions(int64_t)> options, std::optional<int64_t> times = {}) {
    for (int64_t step = 0; step < times.value_or(reads_); ++step) {
      const Row row = Must(co_await tablet_->store().ReadRow("row", options(step)));
      TT_CHECK(row.cells.size() == cells);
    }
  }

  Task<> Scan(size_t cells, ReadOptions options = {}, storage::Order order = storage::Order::kAscending) {
    storage::RowStream stream = Must(tablet_->store().Read(RowSet::All(), std::move(options), order));
    size_t found = 0;
    while (!stream.done()) {
      const storage::RowBatch batch = Must(co_await stream.Next(kMiB));
      for (const Row& row : batch.rows) found += row.cells.size();
    }
    TT_CHECK(found == cells);
  }

  Env& env_;
  std::string directory_;
  int64_t size_;
  int64_t reads_;
  std::string text_ = HalfRandomText(100);
  std::optional<LocalTablet> tablet_;
};

}  // namespace

Task<> RunShapes(Env& env, std::string directory, int64_t size) {
  Shapes shapes(env, std::move(directory), size);
  co_await shapes.LargeValues();
  co_await shapes.WideRow();
  co_await shapes.ManyVersions();
  co_await shapes.ManyRows();
  co_await shapes.ManySstables();
}

}  // namespace tabletop::bench
