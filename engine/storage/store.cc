#include "engine/storage/store.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/seam.h"
#include "engine/storage/memtable.h"

namespace tabletop::storage {

Store::Store(Env& env, const Settings& settings, Schema schema, KeyRange range, std::vector<SstableRef> sstables)
    : env_(env), settings_(settings), memtable_(std::make_shared<Memtable>()) {
  Publish({std::move(schema), std::move(range), std::move(sstables)});
}

Layers Store::FrozenMemtables() const {
  return {schema(), range(), {}, {layers_->memtables.begin(), layers_->memtables.end() - 1}};
}

void Store::Publish(Layers frozen) {
  for (SstableRef& ref : frozen.sstables) ref.range = ref.range.Intersect(frozen.range);
  settled_bytes_ = frozen.Bytes();
  frozen_bytes_ = 0;
  for (const auto& memtable : frozen.memtables) frozen_bytes_ += memtable->memory();
  frozen.memtables.push_back(memtable_);
  layers_ = std::make_shared<const Layers>(std::move(frozen));
}

void Store::Apply(const RowEdit& edit) {
  if (!edit.empty() && range().Contains(edit.row)) memtable_->Apply(edit, schema());
}

Task<absl::StatusOr<Row>> Store::ReadRow(std::string_view key, const ReadOptions& options) const {
  return storage::ReadRow(env_, layers_, key, options);
}

Task<absl::StatusOr<ScanResult>> Store::Scan(const KeyRange& range, const ReadOptions& options, size_t row_limit,
                                             ByteCount byte_limit) const {
  return storage::Scan(env_, layers_, range, options, row_limit, byte_limit);
}

ByteCount Store::memtable_bytes() const { return memtable_->memory(); }
ByteCount Store::frozen_bytes() const { return frozen_bytes_; }
ByteCount Store::total_bytes() const { return settled_bytes_ + memtable_->bytes(); }

void Store::Freeze() {
  if (memtable_->memory() == 0) return;
  memtable_ = std::make_shared<Memtable>();
  Publish(*layers_);
}

Merge Store::PlanFlush() const { return {FrozenMemtables()}; }

std::optional<Merge> Store::PlanCompaction(Compaction kind) const {
  std::vector<ByteCount> sizes;
  sizes.reserve(sstables().size());
  for (const SstableRef& ref : sstables()) sizes.push_back(ref.Bytes());
  const std::optional<SstableRun> run = PickCompaction(sizes, kind, settings_);
  if (!run) return std::nullopt;

  // A tombstone covers only what was written before it, so it is spent once no older file is left out.
  const bool has_oldest = run->first == 0;
  if (!has_oldest) Probe<"storage.partial-compaction">(env_);
  const auto first = sstables().begin() + run->first;
  return Merge{.inputs = {schema(), range(), {first, first + run->count}},
               .drop_tombstones = has_oldest || Planted<"partial-compaction-drops-tombstone">()};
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

std::optional<std::string> Store::SplitKey() const {
  std::vector<RowSample> samples = layers_->Sample();
  std::ranges::sort(samples, {}, &RowSample::row);  // Only sums over whole rows count, so ties do not matter.
  const ByteCount total = TotalBytes(samples);
  std::optional<std::string_view> best;
  ByteCount best_smaller_half = 0;
  ByteCount before = 0;
  for (size_t index = 1; index < samples.size(); ++index) {
    before += samples[index - 1].bytes;
    const ByteCount smaller_half = std::min(before, total - before);
    if (samples[index].row == samples[index - 1].row || smaller_half <= best_smaller_half) continue;
    best = samples[index].row;
    best_smaller_half = smaller_half;
  }
  return std::optional<std::string>(best);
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
  left.Publish(std::move(left_layers));
  Publish(std::move(right_layers));
  return left;
}

}  // namespace tabletop::storage
