#include "engine/storage/merge.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "engine/runtime/seam.h"
#include "engine/storage/merger.h"
#include "engine/storage/sieve.h"
#include "engine/storage/sstable_builder.h"

namespace tabletop::storage {
namespace {

// The size of a piece of work, and of an append.
constexpr ByteCount kMergeStep = kMiB;
// A smaller merge runs on the loop, where it can use the blocks in the cache.
constexpr ByteCount kHeavyMerge = 256 * kKiB;

struct SectionPlan {
  LocalityGroup group;
  FamilySet families;
};

LocalityGroup WithDefaults(LocalityGroup group, const Settings& settings) {
  if (group.block_size == 0) group.block_size = settings.block_size;
  if (group.compression == Compression::kServerDefault) {
    group.compression = settings.compression_level == 0 ? Compression::kNone : Compression::kZstd;
    group.zstd_level = static_cast<int32_t>(settings.compression_level);
  }
  return group;
}

// Every read needs the row tombstones, so in a table of several groups they have a section of their own.
LocalityGroup GroupOfRowTombstones(const Schema& schema) {
  const std::string_view first = schema.families.empty() ? std::string_view() : schema.families.front().group;
  if (std::ranges::all_of(schema.families, [&](const Family& family) { return family.group == first; })) {
    return schema.Group(first);
  }
  return {.name = "(row tombstones)", .in_memory = std::ranges::any_of(schema.groups, &LocalityGroup::in_memory)};
}

std::map<std::string, SectionPlan> PlanSections(const Merge& merge) {
  const Schema& schema = merge.inputs.schema;
  std::map<std::string, SectionPlan> sections;
  for (const FamilyId id : merge.inputs.Families()) {
    if (id == kWholeRow ? merge.drop_tombstones && merge.settled_before == UINT64_MAX : schema.Dropped(id)) continue;
    const Family* family = schema.Find(id);
    const LocalityGroup group =
        id == kWholeRow ? GroupOfRowTombstones(schema) : schema.Group(family ? family->group : "");
    sections.try_emplace(group.name, group).first->second.families.Insert(id);
  }
  return sections;
}

}  // namespace

Task<absl::Status> WriteMerge(Env& env, const Settings& settings, const Merge& merge, std::string attachment,
                              Sink& sink) {
  const Layers& inputs = merge.inputs;
  const ByteCount input_bytes = inputs.Bytes();
  const bool in_pieces = Nudged<"storage.merge-in-small-steps">();
  const bool heavy = in_pieces || input_bytes >= kHeavyMerge;
  const ByteCount step_size = in_pieces ? input_bytes / 4 + 1 : kMergeStep;
  const Access access{.readahead = Access::kMaxReadahead, .use_cache = !heavy};

  SstableBuilder builder;
  for (const auto& [name, section] : PlanSections(merge)) {
    Merger merger(inputs, inputs.range, section.families, {access});
    Sieve sieve(inputs, {.spared_rows = merge.spared_rows, .settled_before = merge.settled_before});
    const auto belongs = [&](const Key& key) {
      if (key.kind == Kind::kCell) return true;
      return (!merge.drop_tombstones || key.stamp.time >= merge.settled_before) &&
             section.families.Contains(key.family);
    };
    const std::function<void()> step = [&] {
      for (ByteCount passed = 0; merger.ready() && passed < step_size;) {
        const Entry& entry = merger.entry();
        passed += entry.Size();
        if (merger.SkipUnwanted()) continue;
        if (sieve.Keeps(entry) && belongs(entry.key)) builder.Add(entry);
        merger.Next();
      }
    };

    builder.StartSection(WithDefaults(section.group, settings));
    while (!merger.done()) {
      if (builder.output_size() >= step_size) CO_RETURN_IF_ERROR(co_await sink.Append(builder.TakeOutput()));
      CO_RETURN_IF_ERROR(co_await merger.Load(env));
      if (heavy) {
        co_await env.Offload(std::min(step_size, input_bytes), step);
      } else {
        step();
      }
    }
    builder.EndSection();
    if (sieve.spared_any()) Probe<"storage.merge-spared-a-row">(env);
  }
  builder.Finish(inputs.LastStamp(), std::move(attachment));
  co_return co_await sink.Append(builder.TakeOutput());
}

}  // namespace tabletop::storage
