#include "engine/storage/store.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/seam.h"
#include "engine/storage/bloom_filter.h"
#include "engine/storage/memtable.h"
#include "engine/storage/read_row.h"
#include "engine/storage/section.h"

namespace tabletop::storage {
namespace {

// Whether the files are large and share no rows, as after a sorted load. Then they cost a read no more than one would.
bool LieApart(std::span<const SstableRef> files) {
  ByteCount bytes = 0;
  for (const SstableRef& file : files) bytes += file.Bytes();
  if (bytes < files.size() * kMiB) return false;
  std::vector<std::pair<std::string_view, std::string_view>> spans;
  for (const SstableRef& file : files) {
    std::vector<RowSample> rows;  // The first and the last are among them.
    for (const auto& section : file.sstable->sections()) section->Sample({}, rows);
    if (rows.empty()) continue;
    const auto [first, last] = std::ranges::minmax(rows, {}, &RowSample::row);
    spans.emplace_back(first.row, last.row);
  }
  std::ranges::sort(spans);
  const auto overlap = [](const auto& left, const auto& right) { return left.second >= right.first; };
  return std::ranges::adjacent_find(spans, overlap) == spans.end();
}

}  // namespace

Store::Store(Env& env, const Settings& settings, Schema schema, KeyRange range, std::vector<SstableRef> sstables)
    : env_(env), settings_(settings), memtable_(std::make_shared<Memtable>()) {
  Publish({std::move(schema), std::move(range), std::move(sstables)});
}

Layers Store::FrozenMemtables() const {
  return {schema(), range(), {}, {layers_->memtables.begin(), layers_->memtables.end() - 1}, horizon()};
}

void Store::Publish(Layers frozen) {
  for (SstableRef& ref : frozen.sstables) ref.range = ref.range.Intersect(frozen.range);
  settled_bytes_ = frozen.Bytes();
  frozen_bytes_ = 0;
  for (const auto& memtable : frozen.memtables) frozen_bytes_ += memtable->memory();
  frozen.memtables.push_back(memtable_);
  layers_ = std::make_shared<const Layers>(std::move(frozen));
}

void Store::SetSchema(Schema schema) {
  Layers next = *layers_;
  next.schema = std::move(schema);
  layers_ = std::make_shared<const Layers>(std::move(next));
}

void Store::AdvanceHorizon(Timestamp horizon) {
  if (horizon <= layers_->horizon) return;
  Layers next = *layers_;
  next.horizon = horizon;
  layers_ = std::make_shared<const Layers>(std::move(next));
}

void Store::Apply(const RowEdit& edit) {
  if (!edit.empty() && range().Contains(edit.row)) memtable_->Apply(edit);
}

Task<absl::StatusOr<Row>> Store::ReadRow(std::string_view key, const ReadOptions& options) const {
  return storage::ReadRow(env_, Snapshot(layers_), key, options);
}

absl::StatusOr<RowStream> Store::Read(const RowSet& rows, ReadOptions options, Order order, uint64_t row_limit) const {
  return RowStream::Open(env_, Snapshot(layers_), rows, std::move(options), order, row_limit);
}

Task<absl::StatusOr<Basis>> Store::ReadBasis(const RowChange& change) const {
  std::shared_ptr<const uint64_t> hold;
  if (MayUncover(change)) {
    hold = std::make_shared<const uint64_t>(HashRow(change.row));
    std::erase_if(held_rows_, [](const auto& row) { return row.expired(); });
    held_rows_.emplace_back(hold);
  }
  return storage::ReadBasis(env_, Snapshot(layers_), change, std::move(hold));
}

ByteCount Store::memtable_bytes() const { return memtable_->memory(); }
ByteCount Store::frozen_bytes() const { return frozen_bytes_; }
ByteCount Store::total_bytes() const { return settled_bytes_ + memtable_->bytes(); }

void Store::Freeze() {
  if (memtable_->memory() == 0) return;
  memtable_ = std::make_shared<Memtable>();
  Publish(*layers_);
}

std::vector<std::string> Store::RowsToSpare(std::span<const SstableRef> later_sstables,
                                            std::span<const std::shared_ptr<const Memtable>> later_memtables) const {
  std::vector<uint64_t> hashes;
  for (const auto& memtable : later_memtables)
    std::ranges::copy(memtable->uncovering_rows(), std::back_inserter(hashes));
  for (const auto& held : held_rows_) {
    if (const auto hash = held.lock()) hashes.push_back(*hash);
  }
  std::vector<std::string> filters{BuildFilter(hashes)};
  for (const SstableRef& ref : later_sstables) filters.push_back(ref.sstable->directory().uncovering_rows);
  std::erase(filters, "");
  return filters;
}

Merge Store::PlanFlush() const {
  return {.inputs = FrozenMemtables(), .spared_rows = RowsToSpare({}, std::span(layers_->memtables).last(1))};
}

std::optional<Merge> Store::PlanCompaction(Compaction kind, std::optional<uint64_t> settled_before) const {
  std::vector<ByteCount> sizes;
  sizes.reserve(sstables().size());
  uint64_t cells = 0;
  uint64_t tombstones = 0;
  for (const SstableRef& ref : sstables()) {
    sizes.push_back(ref.Bytes());
    cells += ref.sstable->directory().cells;
    if (settled_before && ref.sstable->last_stamp().time >= *settled_before) continue;  // It might keep them all.
    tombstones += ref.sstable->directory().tombstones;
  }
  if (IsClogged(cells, tombstones)) kind = Compaction::kMajor;
  const std::optional<SstableRun> run = PickCompaction(sizes, kind, settings_);
  if (!run) return std::nullopt;
  const bool may_wait = kind == Compaction::kMerging && std::ssize(sizes) <= settings_.compaction_max_files;
  if (may_wait && LieApart(std::span(sstables()).subspan(run->first, run->count))) return std::nullopt;

  // A tombstone covers only what was written before it, so it is spent once no older file is left out.
  const bool has_oldest = run->first == 0;
  if (!has_oldest) Probe<"storage.partial-compaction">(env_);
  if (settled_before && static_cast<size_t>(run->count) < sstables().size()) settled_before = 0;
  const auto first = sstables().begin() + run->first;
  const auto end = first + run->count;
  return Merge{.inputs = {schema(), range(), {first, end}, {}, horizon()},
               .drop_tombstones = has_oldest || Planted<"partial-compaction-drops-tombstone">(),
               .spared_rows = RowsToSpare({end, sstables().end()}, layers_->memtables),
               .settled_before = settled_before.value_or(UINT64_MAX)};
}

std::vector<SstableRef> Store::SstablesAfter(const Merge& merge, SstableRef output) const {
  std::vector<SstableRef> after = sstables();
  auto place = after.end();
  if (const std::vector<SstableRef>& inputs = merge.inputs.sstables; !inputs.empty()) {
    // A file may be here twice, for two ranges; and a split may have narrowed them since the merge was planned.
    const auto run = std::ranges::search(after, inputs, [&](const SstableRef& ref, const SstableRef& input) {
      return ref.sstable == input.sstable && ref.range == input.range.Intersect(range());
    });
    TT_CHECK(!run.empty());
    place = after.erase(run.begin(), run.end());
  }
  output.range = output.range.Intersect(range());
  after.insert(place, std::move(output));
  return after;
}

void Store::Install(const Merge& merge, SstableRef output) {
  Layers frozen = FrozenMemtables();
  frozen.sstables = SstablesAfter(merge, std::move(output));
  const auto [missing, unflushed] = std::ranges::mismatch(merge.inputs.memtables, frozen.memtables);
  TT_CHECK(missing == merge.inputs.memtables.end());
  frozen.memtables.erase(frozen.memtables.begin(), unflushed);
  Publish(std::move(frozen));
}

std::vector<KeySample> Store::SampleKeys(ByteCount spacing) const {
  std::vector<RowSample> rows = layers_->Sample();
  std::ranges::sort(rows, {}, &RowSample::row);  // Only sums over whole rows count, so ties do not matter.
  std::vector<KeySample> keys;
  ByteCount before = 0;
  for (size_t index = 0; index < rows.size(); before += rows[index++].bytes) {
    const bool starts_row = index > 0 && rows[index].row != rows[index - 1].row;
    const ByteCount last = keys.empty() ? 0 : keys.back().offset;
    if (starts_row && before - last >= spacing) keys.push_back({std::string(rows[index].row), before});
  }
  keys.push_back({range().end, before});
  return keys;
}

std::optional<std::string> Store::SplitKey() const {
  std::vector<KeySample> keys = SampleKeys(0);
  const ByteCount total = keys.back().offset;
  keys.pop_back();
  if (keys.empty()) return std::nullopt;
  const auto smaller_half = [&](const KeySample& key) { return std::min(key.offset, total - key.offset); };
  return std::move(std::ranges::max_element(keys, {}, smaller_half)->key);
}

Store Store::Split(std::string_view key) {
  TT_CHECK(key > range().start && range().Contains(key));
  const std::string boundary(key);
  Freeze();
  Layers left_layers = FrozenMemtables();
  left_layers.sstables = sstables();
  Layers right_layers = left_layers;
  left_layers.range.end = boundary;
  right_layers.range.start = boundary;

  Store left(env_, settings_, {}, {});
  left.held_rows_ = held_rows_;
  left.Publish(std::move(left_layers));
  Publish(std::move(right_layers));
  return left;
}

}  // namespace tabletop::storage
