#include "engine/storage/entries.h"

#include "engine/storage/merger.h"
#include "engine/storage/sieve.h"

namespace tabletop::storage {

Task<absl::StatusOr<std::string>> VisitEntries(Env& env, Snapshot snapshot, KeyRange rows, uint64_t since,
                                               EntryVisitor visit) {
  constexpr ByteCount kMostPassed = 4 * kMiB;
  Layers layers = snapshot.layers();
  std::erase_if(layers.sstables, [&](const SstableRef& ref) { return ref.sstable->last_stamp().time < since; });
  const FamilySet families = layers.Families();
  const Access access{.readahead = Access::kMaxReadahead, .use_cache = false};
  Merger merger(layers, rows, families, {.access = access, .visible = snapshot.visible()});
  Sieve sieve(layers, {.settled_before = 0});

  std::string row;
  bool wanted = true;
  for (ByteCount passed = 0;; merger.Next()) {
    if (!merger.ready()) CO_RETURN_IF_ERROR(co_await merger.Load(env));
    if (merger.done()) co_return rows.end;
    const Entry& entry = merger.entry();
    if (entry.key.row != row) {
      row = entry.key.row;
      if (!wanted || passed >= kMostPassed) co_return row;
    }
    passed += entry.Size();
    if (sieve.Keeps(entry) && (entry.key.family == kWholeRow || sieve.family() != nullptr)) {
      wanted = visit(entry, sieve.family());
    }
  }
}

}  // namespace tabletop::storage
