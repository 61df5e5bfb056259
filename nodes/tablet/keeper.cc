#include "nodes/tablet/keeper.h"

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/tablet/sstable_files.h"

namespace tabletop::tablet {

using client::Descriptor;

Keeper::Keeper(const Context& context, Descriptor descriptor, std::shared_ptr<Tablet> tablet, OnSplit on_split)
    : context_(context),
      env_(context.env),
      log_(context.LogOf(descriptor.table)),
      descriptor_(std::move(descriptor)),
      tablet_(std::move(tablet)),
      on_split_(std::move(on_split)) {
  scope_.Spawn(KeepFlushed());
  scope_.Spawn(KeepCompact());
}

Task<> Keeper::KeepFlushed() {
  for (Flag& wanted = tablet_->flush_wanted();; co_await wanted.Raised()) {
    const Semaphore::Permit flushing = co_await flushing_.Acquire();
    wanted.Lower();
    if (FlushIsDue() || Nudged<"tablet.flush-early">()) co_await Flush();
  }
}

// Besides freeing memory, a flush frees logs: dead servers', and the old segments that an idle tablet would pin.
bool Keeper::FlushIsDue() const {
  return tablet_->unflushed_bytes() >= context_.settings.memtable_size || tablet_->store().frozen_bytes() > 0 ||
         descriptor_.redo.size() > 1 || descriptor_.redo.back().position.segment + 1 < log_.end().segment;
}

Task<> Keeper::Flush() {
  for (Backoff backoff(env_, 10ms, 1s); !(co_await TryFlush()).ok(); co_await backoff.Pause()) {
    Probe<"tablet.flush-failed">(env_);
  }
}

Task<absl::Status> Keeper::TryFlush() {
  const client::RedoPoint redo{log_.id(), log_.end()};
  const Stamp flushed = tablet_->applied();
  const auto advance = [&](Descriptor& next) { next.redo = {redo}, next.flushed = flushed; };
  if (flushed == descriptor_.flushed) {
    co_await Commit(std::nullopt, advance);
    co_return absl::OkStatus();
  }

  env_.Emit(client::FlushStarted{descriptor_.id});
  tablet_->store().Freeze();
  if (Planted<"log-freed-at-flush-start">())
    co_await Commit(std::nullopt, [&](Descriptor& next) { next.redo = {redo}; });
  CO_ASSIGN_OR_RETURN(Output output, co_await Write(tablet_->store().PlanFlush()));
  const client::TabletFlushed done{descriptor_.id, output.sstable.name};
  co_await Commit(std::move(output), advance);
  env_.Emit(done);
  co_return absl::OkStatus();
}

Task<> Keeper::KeepCompact() {
  storage::Store& store = tablet_->store();
  for (;;) {
    Semaphore::Permit compacting = co_await compacting_.Acquire();
    files_changed_.Lower();
    const bool major = store.sstables().size() > 1 && Nudged<"tablet.major-compaction">();
    Time retry = kNever;
    if (auto merge = store.PlanCompaction(major ? storage::Compaction::kMajor : storage::Compaction::kMerging)) {
      if (!(co_await Compact(*std::move(merge))).ok()) retry = env_.Now() + 1s;
    }
    if (descriptor_.table != client::kRootTable && store.total_bytes() > context_.settings.tablet_split_size) {
      if (std::optional<std::string> key = store.SplitKey()) co_await Split(*std::move(key));
    }
    compacting.reset();
    co_await files_changed_.Raised(retry);
  }
}

Task<absl::Status> Keeper::Compact(storage::Merge merge) {
  env_.Emit(client::CompactionStarted{descriptor_.id});
  CO_ASSIGN_OR_RETURN(Output output, co_await Write(std::move(merge)));
  const client::TabletCompacted done{descriptor_.id, output.sstable.name};
  co_await Commit(std::move(output), [](Descriptor&) {});
  env_.Emit(done);
  co_return absl::OkStatus();
}

// The whole range is served throughout, but for the last step. That is safe because both halves have the same owner,
// files and redo points, and neither descriptor changes until the tablet in memory has been divided too.
Task<> Keeper::Split(std::string key) {
  const Semaphore::Permit flushing = co_await flushing_.Acquire();
  env_.Emit(client::SplitStarted{descriptor_.id});
  const client::TabletId left_id{env_.random().Next()};
  co_await Commit(std::nullopt,
                  [&](Descriptor& next) { next.split_off = {left_id, std::exchange(next.range.start, key), 1}; });
  Descriptor left = descriptor_.LeftHalf();
  co_await ExitUnless(co_await context_.catalog.FinishSplit(descriptor_));

  co_await tablet_->Quiesce();
  env_.Emit(client::TabletSplit{context_.server(), descriptor_.table, descriptor_.id, left_id, key});
  on_split_(std::move(left), tablet_->Split(key));
  tablet_->flush_wanted().Raise();
  files_changed_.Raise();
}

// The first flush does most of the work while the rows are still served, so that the second is short.
Task<Descriptor> Keeper::Unload() {
  const Semaphore::Permit compacting = co_await compacting_.Acquire();
  const Semaphore::Permit flushing = co_await flushing_.Acquire();
  scope_.Cancel();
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
  (co_await context_.catalog.Update(descriptor_)).IgnoreError();  // The master may have handed it on already.
  co_return descriptor_;
}

Task<absl::StatusOr<Keeper::Output>> Keeper::Write(storage::Merge merge) {
  const uint64_t number = next_file_++;
  pending_files_.insert(number);
  auto sstable = co_await WriteSstable(context_, descriptor_.table,
                                       client::SstableName{descriptor_.id, descriptor_.epoch, number}.Path(), merge,
                                       Encode(tablet_->completions()));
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
    for (storage::SstableRef& ref : store.SstablesAfter(output->merge, output->sstable)) {
      descriptor_.sstables.push_back({std::move(ref.name), std::move(ref.range)});
    }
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
  if (output) {
    store.Install(output->merge, std::move(output->sstable));
    files_changed_.Raise();
  }
}

Task<> Keeper::ExitUnless(absl::Status updated) {
  if (updated.ok()) co_return;
  Probe<"tablet.commit-refused">(env_);
  co_await env_.Exit(MessageOf(updated));
}

}  // namespace tabletop::tablet
