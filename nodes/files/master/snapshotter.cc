#include "nodes/files/master/snapshotter.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

Task<> SealOne(Sealer& sealer, ChunkId chunk, absl::Status& failure) { failure.Update(co_await sealer.Seal(chunk)); }

}  // namespace

Task<absl::StatusOr<Outcome>> Snapshotter::Take(Tree tree, Amend amend) {
  const auto hold = held_.insert(held_.end(), tree);
  const absl::Cleanup release = [&] {
    held_.erase(hold);
    released_.NotifyAll();
  };
  // The first try also comes after every chunk that was being opened, and settles a repeat or a mistake cheaply.
  absl::StatusOr<Outcome> outcome = co_await office_.commit(amend);
  if (!absl::IsAborted(outcome.status())) co_return outcome;
  Probe<"files.snapshot-of-open-files">(office_.env);
  // No failure is final, as there is no receipt to keep a stray copy of the request from succeeding later.
  if (const absl::Status sealed = co_await SealAll(tree); !sealed.ok()) co_return absl::AbortedError(sealed.message());
  co_return co_await office_.commit(std::move(amend));
}

Task<absl::Status> Snapshotter::SealAll(const Tree& tree) {
  constexpr size_t kSealsAtOnce = 32;
  const Namespace& names = office_.names;
  std::vector<ChunkId> open;
  for (const FileId file : Namespace::FilesIn(names.paths(), tree)) {
    if (const ChunkId last = names.FindFile(file)->last; names.IsOpen(last)) open.push_back(last);
  }
  absl::Status failure;
  Scope sealing(office_.env);
  for (const ChunkId chunk : open) {
    sealing.Spawn(SealOne(sealer_, chunk, failure));
    co_await sealing.Join(kSealsAtOnce - 1);
  }
  co_await sealing.Join();
  co_return failure;
}

Task<> Snapshotter::Admit(std::string path) {
  const Time deadline = office_.env.Now() + office_.settings.patience / 4;
  while (std::ranges::any_of(held_, [&](const Tree& tree) { return tree.Contains(path); })) {
    if (!co_await released_.Next(deadline)) co_return Probe<"files.snapshot-outwaited">(office_.env);
  }
}

}  // namespace tabletop::files
