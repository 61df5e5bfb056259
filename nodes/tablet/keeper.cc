#include "nodes/tablet/keeper.h"

#include <algorithm>

#include "engine/model/limits.h"
#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/files/client/master_messages.h"
#include "nodes/replication/events.h"

namespace tabletop::tablet {
namespace {

bool JudgesByAge(const Schema& schema) {
  return std::ranges::any_of(schema.families,
                             [](const Family& family) { return family.rule.Uses(Rule::Kind::kMaxAge); });
}

}  // namespace

using client::Descriptor;

// Tablets that were made together get different periods, and so are not all rewritten at once.
Keeper::Keeper(const Context& context, Peers& peers, Descriptor descriptor, std::shared_ptr<Tablet> tablet,
               OnSplit on_split)
    : context_(context),
      env_(context.env),
      peers_(peers),
      log_(context.LogOf(descriptor.table)),
      descriptor_(std::move(descriptor)),
      tablet_(std::move(tablet)),
      on_split_(std::move(on_split)),
      compacted_at_(env_.Now() - std::max<Duration>(env_.WallNow() - descriptor_.compacted, 0s)),
      major_period_(Scale(context.settings.major_compaction_period, 1 + env_.random().Fraction() / 4)) {
  scope_.Spawn(KeepFlushed());
  scope_.Spawn(KeepCompact());
  scope_.Spawn(KeepAging());
  scope_.Spawn(KeepPaired());
}

// Two tablets that are fit to merge make one that is far from fit to split, by size or by load.
client::TabletLoad Keeper::Appraise() {
  const Settings& settings = context_.settings;
  client::TabletLoad load{descriptor_.id, tablet_->load().Rate()};
  if (16 * load.rate >= static_cast<double>(settings.tablet_split_load) ||
      4 * tablet_->store().total_bytes() >= settings.tablet_split_size) {
    cold_since_ = env_.Now();
  }
  if (LoadSplitKey()) {
    load.wish = client::Wish::kSplit;
  } else if (env_.Now() >= cold_since_ + settings.merge_delay && tablet_->range() != KeyRange{}) {
    load.wish = client::Wish::kMerge;
  }
  return load;
}

Task<> Keeper::KeepFlushed() {
  for (Flag& wanted = tablet_->flush_wanted();; co_await wanted.Raised(WhenToFreeLog())) {
    const Semaphore::Permit flushing = co_await flushing_.Acquire();
    wanted.Lower();
    if (FlushIsDue() || Nudged<"tablet.flush-early">()) co_await Flush();
  }
}

// Besides freeing memory, a flush frees logs: dead servers', and the old segments that an idle tablet would pin.
bool Keeper::FlushIsDue() const {
  return tablet_->unflushed_bytes() >= context_.settings.memtable_size || tablet_->store().frozen_bytes() > 0 ||
         descriptor_.redo.size() > 1 || env_.Now() >= WhenToFreeLog();
}

// While users write fast, flushing every tablet at each roll would make only tiny files.
Time Keeper::WhenToFreeLog() const {
  const Settings& settings = context_.settings;
  const uint64_t behind = log_.end().segment - descriptor_.redo.back().position.segment;
  if (behind <= 1) return kNever;
  const bool may_linger =
      log_.id().level == client::Level::kUser && behind * settings.log_segment_size <= settings.log_backlog;
  return log_.rolled_at() + (may_linger ? settings.log_linger : 0s);
}

Task<> Keeper::Flush() {
  for (Backoff backoff(env_, 10ms, 1s); !(co_await TryFlush()).ok(); co_await backoff.Pause()) {
    Probe<"tablet.flush-failed">(env_);
  }
}

Task<absl::Status> Keeper::TryFlush() {
  const client::RedoPoint redo{log_.id(), log_.end()};
  const Stamp flushed = tablet_->applied();
  std::optional<client::Standing> standing = tablet_->replica().standing();
  const auto advance = [&](Descriptor& next) {
    if (standing) standing->gave_up = next.standing->gave_up;  // A compaction may have raised it meanwhile.
    next.redo = {redo}, next.flushed = flushed, next.standing = standing;
  };
  if (flushed == descriptor_.flushed) {
    co_await Commit(std::nullopt, advance);
    co_return absl::OkStatus();
  }

  env_.Emit(client::FlushStarted{descriptor_.id});
  tablet_->store().Freeze();
  if (Planted<"log-freed-at-flush-start">())
    co_await Commit(std::nullopt, [&](Descriptor& next) { next.redo = {redo}; });
  storage::Merge merge = tablet_->store().PlanFlush();
  if (WhatToRetain()) merge.settled_before = 0;
  CO_ASSIGN_OR_RETURN(Output output, co_await Write(std::move(merge)));
  const client::TabletFlushed done{descriptor_.id, output.sstable.ref.name};
  co_await Commit(std::move(output), advance);
  env_.Emit(done);
  co_return absl::OkStatus();
}

// A first attempt always commits something, which proves that this server still had the tablet.
Task<absl::StatusOr<Descriptor>> Keeper::FlushOnRequest(const client::FlushRequest& request) {
  constexpr size_t kRequestsRemembered = 16;
  const Semaphore::Permit turn = co_await (request.major ? compacting_ : flushing_).Acquire();
  if (unloaded_ || !tablet_->range().Contains(request.row)) co_return absl::UnavailableError("the row has just moved");
  if (std::ranges::count(requests_done_, request.request) == 0) {
    if (!request.major) {
      co_await Flush();
    } else if (const absl::Status compacted = co_await CompactFully(); !compacted.ok()) {
      co_return absl::UnavailableError("its compaction failed: " + std::string(MessageOf(compacted)));
    }
    requests_done_.push_back(request.request);
    if (requests_done_.size() > kRequestsRemembered) requests_done_.pop_front();
  }
  const Semaphore::Permit committing = co_await committing_.Acquire();
  Descriptor committed = descriptor_;
  committed.sstables = descriptor_.OwnSstables();
  co_return committed;
}

// A compaction for which there is no room fills the disks before it fails, and so keeps out everybody's writes.
Task<> Keeper::KeepCompact() {
  constexpr Duration kShortestRest = 1min;
  constexpr Duration kLongestRest = 30min;
  Duration rest{};
  for (Time rested = env_.Now();;) {
    Semaphore::Permit compacting = co_await compacting_.Acquire();
    compaction_wanted_.Lower();
    absl::Status status;
    if (env_.Now() >= rested) {
      const bool major =
          MajorCompactionIsDue() || (tablet_->store().sstables().size() > 1 && Nudged<"tablet.major-compaction">());
      status = co_await (major ? CompactFully() : Compact(storage::Compaction::kMerging));
      const bool no_room = MessageOf(status).find(files::kDisksAreFull) != std::string_view::npos;
      rest = no_room ? std::clamp(2 * rest, kShortestRest, kLongestRest) : 0s;
      rested = env_.Now() + rest;
    }
    status.Update(co_await SplitIfDue());
    compacting.reset();

    const Time next_major = compacted_at_ + major_period_;
    Time look_again = next_major > env_.Now() ? next_major : env_.Now() + major_period_;
    if (rest > 0s) look_again = rested;
    co_await compaction_wanted_.Raised(status.ok() ? look_again : env_.Now() + 1s);
  }
}

// Only time can make garbage in a tablet that has not changed since its last one.
bool Keeper::MajorCompactionIsDue() const {
  const bool unflushed = tablet_->applied() != descriptor_.flushed;
  const TableCache::Table table = context_.tables.Cached(descriptor_.table);
  const Duration since = env_.Now() - compacted_at_;
  if (descriptor_.sstables.empty() && !unflushed) return false;
  if (unflushed || descriptor_.tidy_under != table->version) return since >= major_period_;
  return JudgesByAge(table->schema) && since >= 8 * major_period_;
}

Task<absl::Status> Keeper::CompactFully() {
  if (JudgesByAge(tablet_->store().schema())) CO_RETURN_IF_ERROR(co_await AdvanceHorizon(env_.Now()));
  Semaphore::Permit flushing = co_await flushing_.Acquire();
  co_await Flush();
  flushing.reset();
  co_return co_await Compact(storage::Compaction::kMajor);
}

Task<absl::Status> Keeper::Compact(storage::Compaction kind) {
  const std::optional<Retention> retention = WhatToRetain();
  std::optional<storage::Merge> merge =
      tablet_->store().PlanCompaction(kind, retention ? std::optional(retention->settled_before) : std::nullopt);
  if (!merge) co_return absl::OkStatus();
  const bool gives_up = retention && retention->gives_up_from && merge->settled_before != 0;
  const uint64_t table_version = context_.tables.Cached(descriptor_.table)->version;
  env_.Emit(client::CompactionStarted{descriptor_.id});
  absl::StatusOr<Output> output = co_await Write(*std::move(merge));
  if (!output.ok()) {
    // It may never be tried again, and only a raised floor lets the collector take what it left.
    Probe<"tablet.compaction-failed">(env_);
    co_await Commit(std::nullopt, [](Descriptor&) {});
    co_return output.status();
  }
  const client::TabletCompacted done{descriptor_.id, output->sstable.ref.name, kind == storage::Compaction::kMajor};
  co_await Commit(*std::move(output), [&](Descriptor& next) {
    if (gives_up) {
      Probe<"replication.retention-outlasted">(env_);
      env_.Emit(replication::GaveUp{next.table_name, next.range, *retention->gives_up_from, retention->settled_before});
      next.standing->gave_up = tablet_->replica().BeginGivingUp();
    }
    next.tidy_under.reset();
    if (!done.major) return;
    next.compacted = env_.WallNow();
    compacted_at_ = env_.Now();
    next.tidy_under = table_version;
  });
  if (gives_up) {
    tablet_->replica().EndGivingUp();
    scope_.Spawn(Announce());
  }
  env_.Emit(done);
  co_return absl::OkStatus();
}

// A tablet that has just changed hands with a recent horizon need not store another.
Task<> Keeper::KeepAging() {
  const Duration period = context_.settings.horizon_period;
  for (;; co_await env_.Sleep(period)) {
    TableCache::Table table = context_.tables.Cached(descriptor_.table);
    while (!JudgesByAge(table->schema)) table = co_await context_.tables.Changed(table);
    if (env_.WallNow() < WallTime(descriptor_.horizon * 1us) + period / 2) continue;
    (co_await AdvanceHorizon(env_.Now() - period / 4)).IgnoreError();  // It may lag.
  }
}

// Stored first: a cell that a read has seen expire must stay so under every later owner.
Task<absl::Status> Keeper::AdvanceHorizon(Time since) {
  CO_ASSIGN_OR_RETURN(const WallTime now, co_await peers_.AgreedTime(since));
  const Timestamp horizon = now.time_since_epoch() / 1us;
  const Semaphore::Permit flushing = co_await flushing_.Acquire();
  if (horizon <= descriptor_.horizon) co_return absl::OkStatus();
  co_await Commit(std::nullopt, [&](Descriptor& next) { next.horizon = horizon; });
  tablet_->store().AdvanceHorizon(horizon);
  env_.Emit(client::HorizonAdvanced{descriptor_.table, descriptor_.id, horizon});
  co_return absl::OkStatus();
}

// It waits for the meter to have seen the tablet in its present shape.
std::optional<std::string> Keeper::LoadSplitKey() const {
  if (client::LevelOf(descriptor_.table) != client::Level::kUser || env_.Now() < shaped_at_ + LoadMeter::kMemory ||
      tablet_->load().Rate() < static_cast<double>(context_.settings.tablet_split_load)) {
    return std::nullopt;
  }
  std::optional<std::string> key = tablet_->load().HalvingKey();
  const KeyRange& range = tablet_->range();
  return key && key->size() <= kMaxRowKeySize && *key > range.start && range.Contains(*key) ? key : std::nullopt;
}

void Keeper::SplitByLoad() {
  split_asked_ = true;
  compaction_wanted_.Raise();
}

Task<absl::Status> Keeper::SplitIfDue() {
  std::optional<std::string> key = std::exchange(split_asked_, false) ? LoadSplitKey() : std::nullopt;
  const bool by_load = key.has_value();
  const storage::Store& store = tablet_->store();
  if (!key && descriptor_.table != client::kRootTable && store.total_bytes() > context_.settings.tablet_split_size) {
    key = store.SplitKey();
  }
  if (!key) co_return absl::OkStatus();
  co_return co_await Split(*std::move(key), by_load);
}

// The whole range is served throughout, but for the last step. That is safe because both halves have the same owner,
// files and redo points, and neither descriptor changes until the tablet in memory has been divided too.
Task<absl::Status> Keeper::Split(std::string key, bool by_load) {
  CO_ASSIGN_OR_RETURN(const uint64_t version, co_await context_.catalog.FirstVersionAt(descriptor_.table, key));
  const Semaphore::Permit flushing = co_await flushing_.Acquire();
  env_.Emit(client::SplitStarted{descriptor_.id, by_load});
  if (by_load) Probe<"tablet.split-by-load">(env_);
  // Either half must be able to keep the promises made to a peer, and replay no arrival that spans both.
  if (descriptor_.standing) {
    Probe<"replication.split">(env_);
    co_await Flush();
    co_await tablet_->Quiesce();
    if (tablet_->applied() != descriptor_.flushed) co_await Flush();
  }
  const client::TabletId left_id{env_.random().Next()};
  co_await Commit(std::nullopt, [&](Descriptor& next) {
    next.split_off = {left_id, std::exchange(next.range.start, key), version};
    next.tidy_under.reset();
  });
  Descriptor left = descriptor_.LeftHalf();
  co_await ExitUnless(co_await context_.catalog.FinishSplit(descriptor_));

  co_await tablet_->Quiesce();
  env_.Emit(client::TabletSplit{context_.server(), descriptor_.table, descriptor_.id, left_id, key});
  shaped_at_ = cold_since_ = env_.Now();
  on_split_(std::move(left), tablet_->Split(key));
  scope_.Spawn(Announce());
  tablet_->flush_wanted().Raise();
  compaction_wanted_.Raise();
  co_return absl::OkStatus();
}

// The first flush does most of the work while the rows are still served, so that the second is short.
Task<absl::StatusOr<Descriptor>> Keeper::Unload() {
  const Semaphore::Permit compacting = co_await compacting_.Acquire();
  const Semaphore::Permit flushing = co_await flushing_.Acquire();
  scope_.Cancel();
  unloaded_ = true;
  const auto unflushed = [this] { return tablet_->applied() != descriptor_.flushed; };
  if (unflushed()) co_await Flush();
  if (Nudged<"tablet.slow-unload">()) co_await env_.Sleep(env_.random().Between(0s, 3s));

  co_await tablet_->Quiesce();
  tablet_->Close();
  env_.Emit(client::TabletStopped{context_.server(), descriptor_.table, descriptor_.id});
  if (unflushed()) co_await Flush();

  descriptor_.owner = {};
  descriptor_.claimed = false;
  descriptor_.redo.clear();
  CO_RETURN_IF_ERROR(co_await context_.catalog.Update(descriptor_));
  co_return descriptor_;
}

Task<absl::StatusOr<Keeper::Output>> Keeper::Write(storage::Merge merge) {
  const uint64_t number = next_file_++;
  pending_files_.insert(number);
  // A result holds a copy of a value, which must neither swell every file nor outlast the value's deletion.
  const Completions completions = tablet_->completions().Abridged(merge.drop_tombstones ? 0 : kKiB);
  auto sstable = co_await WriteSstable(context_, descriptor_.table,
                                       client::SstableName{descriptor_.id, descriptor_.epoch, number}.Path(), merge,
                                       Encode(completions));
  if (!sstable.ok()) {
    pending_files_.erase(number);
    co_return sstable.status();
  }
  if (Nudged<"tablet.slow-commit">()) co_await env_.Sleep(env_.random().Between(0ms, 500ms));
  co_return Output{std::move(merge), *std::move(sstable), number};
}

Task<> Keeper::Commit(std::optional<Output> output, absl::FunctionRef<void(Descriptor&)> change) {
  const Semaphore::Permit committing = co_await committing_.Acquire();
  storage::Store& store = tablet_->store();
  change(descriptor_);
  if (output) {
    descriptor_.sstables.clear();
    ByteCount largest = 0;
    for (storage::SstableRef& ref : store.SstablesAfter(output->merge, output->sstable.ref)) {
      largest = std::max(largest, ref.Bytes());
      descriptor_.sstables.push_back({std::move(ref.name), std::move(ref.range)});
    }
    if (output->sstable.ref.Bytes() >= largest) descriptor_.homes = output->sstable.hosts;
    if (descriptor_.sstables.size() > 1) descriptor_.tidy_under.reset();
    pending_files_.erase(output->number);
  }
  descriptor_.file_floor = pending_files_.empty() ? next_file_ : *pending_files_.begin();

  absl::Status updated = co_await context_.catalog.Update(descriptor_);
  while (!updated.ok() && output && Planted<"zombie-compaction-commits">()) {
    descriptor_.version =
        (co_await context_.catalog.Read(descriptor_.table, descriptor_.range.end)).value_or(descriptor_).version;
    updated = co_await context_.catalog.Update(descriptor_);
  }
  co_await ExitUnless(updated);
  settled_in_files_ = SettledInDescriptor();
  if (output) {
    store.Install(output->merge, std::move(output->sstable.ref));
    compaction_wanted_.Raise();
  }
}

Task<> Keeper::ExitUnless(absl::Status updated) {
  if (updated.ok()) co_return;
  Probe<"tablet.commit-refused">(env_);
  co_await env_.Exit(MessageOf(updated));
}

}  // namespace tabletop::tablet
