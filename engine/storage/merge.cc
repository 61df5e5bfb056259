#include "engine/storage/merge.h"

#include <algorithm>
#include <functional>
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

}  // namespace

Task<absl::Status> WriteMerge(Env& env, const Settings& settings, const Merge& merge, std::string attachment,
                              Sink& sink) {
  const Layers& inputs = merge.inputs;
  const ByteCount input_bytes = inputs.Bytes();
  const bool in_pieces = Nudged<"storage.merge-in-small-steps">();
  const bool heavy = in_pieces || input_bytes >= kHeavyMerge;
  const ByteCount step_size = in_pieces ? input_bytes / 4 + 1 : kMergeStep;

  Merger merger(inputs, inputs.range, {.readahead = Access::kMaxReadahead, .use_cache = !heavy});
  Sieve sieve(inputs.schema);
  SstableBuilder builder(settings);
  const std::function<void()> step = [&] {
    for (ByteCount passed = 0; merger.ready() && passed < step_size; merger.Next()) {
      const Entry& entry = merger.entry();
      passed += entry.Size();
      if (sieve.Keeps(entry) && (entry.key.kind == Kind::kCell || !merge.drop_tombstones)) builder.Add(entry);
    }
  };

  while (!merger.done()) {
    if (builder.output_size() >= step_size) CO_RETURN_IF_ERROR(co_await sink.Append(builder.TakeOutput()));
    CO_RETURN_IF_ERROR(co_await merger.Load(env));
    if (heavy) {
      co_await env.Offload(std::min(step_size, input_bytes), step);
    } else {
      step();
    }
  }
  builder.Finish(inputs.LastStamp(), std::move(attachment));
  co_return co_await sink.Append(builder.TakeOutput());
}

}  // namespace tabletop::storage
