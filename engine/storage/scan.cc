#include "engine/storage/scan.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/seam.h"
#include "engine/storage/bloom_filter.h"
#include "engine/storage/merger.h"
#include "engine/storage/sieve.h"

namespace tabletop::storage {
namespace {

// A scan starts no row once it has passed this much, be it data or what is deleted.
constexpr ByteCount kScanWork = 4 * kMiB;
constexpr ByteCount kWorkPerEntry = 128;
constexpr ByteCount kScanReadahead = 16 * kKiB;

// Turns a merger's entries into the cells that a read asks for.
class CellGatherer {
 public:
  CellGatherer(Merger& merger, const Schema& schema, const ReadOptions& options)
      : merger_(merger), families_(options.families), sieve_(schema, options.max_versions) {}

  // Adds to `row`. Gives false if the merger stalled before the row's end.
  bool Gather(Row& row) {
    while (merger_.ready() && merger_.entry().key.row == row.key) Take(merger_.entry(), row);
    return merger_.ready() || merger_.done();
  }

  ByteCount work() const { return work_; }

 private:
  void Take(const Entry& entry, Row& row) {
    work_ += kWorkPerEntry + entry.Size();
    const Key& key = entry.key;
    const bool kept = sieve_.Keeps(entry);
    if (key.kind != Kind::kRowTombstone && !Wanted(sieve_.family())) return merger_.Seek(sieve_.AfterFamily());
    if (kept && key.kind == Kind::kCell) {
      row.cells.push_back({sieve_.family()->name, std::string(key.qualifier), key.timestamp, std::string(entry.value)});
    }
    sieve_.column_full() ? merger_.Seek(sieve_.AfterColumn()) : merger_.Next();
  }

  bool Wanted(const Family* family) const {
    return family != nullptr && (families_.empty() || std::ranges::count(families_, family->name) > 0);
  }

  Merger& merger_;
  const std::vector<std::string>& families_;
  Sieve sieve_;
  ByteCount work_ = 0;
};

}  // namespace

Task<absl::StatusOr<Row>> ReadRow(Env& env, std::shared_ptr<const Layers> layers, std::string_view key,
                                  const ReadOptions& options) {
  if (!layers->range.Contains(key)) co_return absl::OutOfRangeError("the row is outside this tablet's range");
  CO_RETURN_IF_ERROR(Validate(options, layers->schema));
  const KeyRange range = KeyRange::OfRow(key);
  Merger merger(*layers, range, Access{}, HashRow(key));
  CellGatherer gatherer(merger, layers->schema, options);
  Row row{std::string(key)};
  while (!gatherer.Gather(row)) CO_RETURN_IF_ERROR(co_await merger.Load(env));
  co_return row;
}

Task<absl::StatusOr<ScanResult>> Scan(Env& env, std::shared_ptr<const Layers> layers, const KeyRange& range,
                                      const ReadOptions& options, size_t row_limit, ByteCount byte_limit) {
  CO_RETURN_IF_ERROR(Validate(options, layers->schema));
  const ByteCount work_limit = Nudged<"storage.scan-stops-early">() ? 1 : kScanWork;
  // The caller's range may be the Store's own, which a split replaces.
  const KeyRange within = range.Intersect(layers->range);
  Merger merger(*layers, within, {.readahead = kScanReadahead});
  CellGatherer gatherer(merger, layers->schema, options);
  ScanResult result;
  ByteCount bytes = 0;
  const auto full = [&] {
    return (row_limit != 0 && result.rows.size() >= row_limit) || (byte_limit != 0 && bytes >= byte_limit);
  };

  CO_RETURN_IF_ERROR(co_await merger.Load(env));
  while (!merger.done() && !full() && gatherer.work() < work_limit) {
    Row row{std::string(merger.entry().key.row)};
    while (!gatherer.Gather(row)) CO_RETURN_IF_ERROR(co_await merger.Load(env));
    if (row.cells.empty()) continue;
    bytes += row.Size();
    result.rows.push_back(std::move(row));
  }
  if (!merger.done()) result.resume = merger.entry().key.row;
  co_return result;
}

}  // namespace tabletop::storage
